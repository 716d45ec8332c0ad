// The `bandwidth` probe: the rate of each streaming access.
#pragma once

#include "probes/probe.hpp"
#include "probes/streaming/access.hpp"

namespace cubeprobe {

const std::vector<Access>& bandwidth_accesses();
std::vector<Case> bandwidth_cases(const Scope& scope);

}  // namespace cubeprobe
