// The `bandwidth` probe: the rate of each streaming access.
#pragma once

#include "probes/probe.hpp"
#include "probes/streaming/access.hpp"

namespace cubeprobe {

const std::vector<Access>& bandwidth_accesses();
// It must be one of those.
const Access& access_named(std::string_view name);
std::vector<Case> bandwidth_cases(const Scope& scope);

}  // namespace cubeprobe
