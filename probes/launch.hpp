// The `launch` probe: what the runtime itself costs, under each scheduler.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

std::vector<Case> launch_cases(const Scope& scope);

}  // namespace cubeprobe
