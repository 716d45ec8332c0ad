// The `reduce` probe: the rate at which a tensor is reduced along an axis.
#pragma once

#include "probes/probe.hpp"
#include "probes/streaming/access.hpp"

namespace cubeprobe {

Access sum_access();
std::vector<Case> reduce_cases(const Scope& scope);

}  // namespace cubeprobe
