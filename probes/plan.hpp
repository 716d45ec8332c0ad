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
  SearchSpace space;
  std::vector<std::string> warnings;
  Allowance allowance;
  std::optional<std::size_t> ceiling;  // The earlier step whose rate this one's is a share of.
  bool yardstick = false;              // It runs only as another's ceiling, and is no result.
};

struct Plan {
  Machine machine;
  std::size_t most_workers = 0;
  std::vector<Step> steps;

  // The steps share their memory, so this is the largest one's.
  [[nodiscard]] Bytes footprint() const;
};

// Throws UsageError or Unavailable if the request doesn't fit the machine.
Plan make_plan(const Machine& machine, const Request& request);

// Throws Unavailable unless the footprint is free now. The workload never shrinks to fit, or twins
// would measure different things.
void require_free_memory(const Plan& plan);

}  // namespace cubeprobe
