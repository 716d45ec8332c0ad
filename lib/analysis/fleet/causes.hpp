// The findings that would explain why a node is slow, degraded or failed.
#pragma once

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/analysis/fleet/twins.hpp"

namespace cubeprobe::fleet {

// Gives each such node of `fleet` its faults and warnings, except those that most of its twins
// share. A slow node gets only those that could slow one of its slow results.
void add_likely_causes(Fleet& fleet, std::span<const Twins> groups);

}  // namespace cubeprobe::fleet
