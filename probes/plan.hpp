// What a sweep will run, worked out before anything is allocated or measured.
#pragma once

#include <string>
#include <vector>

#include "lib/measure/budget.hpp"
#include "probes/layout.hpp"
#include "probes/probe.hpp"

namespace cubeprobe {

struct Step {
  std::string id;
  Case what;
  Layout layout;
  std::vector<std::string> warnings;
};

struct Plan {
  Machine machine;
  std::vector<Step> steps;
  SearchSpace space;
  Allowance allowance;
  bool forced = false;  // The user fixed the workers or the ISA.

  [[nodiscard]] std::size_t most_workers() const;
  // The steps share their memory, so this is the largest one's.
  [[nodiscard]] Bytes footprint() const;
};

// Throws UsageError or Unavailable if the request doesn't fit the machine.
Plan make_plan(const Machine& machine, const Request& request);

// Throws Unavailable unless the footprint is free now. The workload never shrinks to fit, or twins
// would measure different things.
void require_free_memory(const Plan& plan);

}  // namespace cubeprobe
