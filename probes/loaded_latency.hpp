// The `loaded-latency` probe: memory's latency to one core while the others read ever harder.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

std::vector<Case> loaded_latency_cases(const Scope& scope);

}  // namespace cubeprobe
