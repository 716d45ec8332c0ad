// What a program should run on, given a cached configuration.
#pragma once

#include "lib/results/calibration.hpp"

namespace cubeprobe {

struct Advice {
  std::size_t workers = 0;
  std::vector<CpuId> cpus;  // In placement order.
  bool bind = true;         // Whether each worker should stay on one of them.
};

// Under a quota smaller than the mask, the CPUs are shared with other groups that would get the
// same advice. So only the count is given, with all the CPUs.
Advice advise(const Machine& machine, const CachedPoint& chosen);

}  // namespace cubeprobe
