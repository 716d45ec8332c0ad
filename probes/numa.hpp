// The `numa` probe: bandwidth and latency from each node's CPUs to each node's memory, and the
// bandwidth of each cluster.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

std::vector<Case> numa_cases(const Scope& scope);

}  // namespace cubeprobe
