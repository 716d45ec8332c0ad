// The `tiled` probe: the rate of copying a matrix tile by tile, for several shapes of tile.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

std::vector<Case> tiled_cases(const Scope& scope);

}  // namespace cubeprobe
