// The `latency` probe: the time of a load that depends on the last, against the working set.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

std::vector<Case> latency_cases(const Scope& scope);

}  // namespace cubeprobe
