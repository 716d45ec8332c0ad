// Judges whether a measurement had to itself the parts of the machine that it depends on.
#pragma once

#include <string>
#include <vector>

#include "lib/machine/activity.hpp"
#include "lib/report/doubts.hpp"
#include "lib/report/load.hpp"

namespace cubeprobe {

// What other work could take from a measurement.
struct Exposure {
  std::size_t installed_cpus = 1;
  std::size_t workers = 1;
  bool core_bound = false;  // The kernel uses nothing that other cores share, such as memory.
};

struct Disturbance {
  Load load;
  Doubts doubts;
  std::vector<std::string> warnings;

  [[nodiscard]] bool busy() const { return doubts.has(Doubt::busy); }
};

// `during` is the change in the counters, and `cpu_share` the part of the samples' time that their
// workers spent on a CPU.
Disturbance judge_disturbance(const Activity& during, double cpu_share, const Exposure& exposure);

}  // namespace cubeprobe
