// The speed that memory modules run at, and the speed that they were sold for.
#pragma once

#include <span>

#include "lib/machine/platform.hpp"

namespace cubeprobe {

// The MT/s of the slowest of these DDR modules. Nothing if the firmware's figure can't be trusted.
std::optional<unsigned> running_mts(std::span<const MemorySlot> modules);

// The MT/s that a part number gives, as in "F4-3200C16-8GVK" or "KF560C40-8"; otherwise 0. A
// desktop kit reaches it only with a profile, and the firmware rates it by its lower default speed.
unsigned mts_in_part_number(const MemorySlot& module);

}  // namespace cubeprobe
