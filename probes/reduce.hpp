// The `reduce` probe: the rate at which an array of f32 is summed.
#pragma once

#include "probes/probe.hpp"
#include "probes/streaming/access.hpp"

namespace cubeprobe {

Access sum_access();
std::vector<Case> reduce_cases(const Request& request);

}  // namespace cubeprobe
