// Judges whether a measurement had the machine to itself.
#pragma once

#include <string>
#include <vector>

#include "lib/topology/activity.hpp"

namespace cubeprobe {

struct Disturbance {
  bool busy = false;
  bool throttled = false;
  std::vector<std::string> warnings;
};

// `during` is the change in the counters, and `cpu_share` the part of the samples' time that their
// workers spent on a CPU.
Disturbance judge_disturbance(const Activity& during, double cpu_share, const Topology& topology);

}  // namespace cubeprobe
