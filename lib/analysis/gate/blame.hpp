// Says whether the user's own benchmark got slower through its code or through the hardware.
#pragma once

#include "lib/analysis/gate/comparison.hpp"

namespace cubeprobe::gate {

// Nothing unless some result regressed and some of the user's own were judged.
std::optional<Blame> blame_for(const Comparison& comparison);

}  // namespace cubeprobe::gate
