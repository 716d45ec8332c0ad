// Makes a case of a tensor reduction: its variants, and their timed and verified passes.
#pragma once

#include "probes/probe.hpp"

namespace cubeprobe {

// For a row-major problem. Throws BlueprintError if what the request forces can't run.
Case reduction_case(const Scope& scope, std::string name, const Problem& problem);

}  // namespace cubeprobe
