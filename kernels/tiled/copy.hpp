// Copies a matrix of f32 tile by tile, from one tensor map to another with the same tiles.
//
// The tiles cover the output. Where they reach past the input they hold its fill value. Both have
// contiguous rows that start on 64-byte lines, and a tile's rows are whole lines. The three u64
// scalars are how many tiles in a row each unit copies, and the first and the end of the tiles to
// copy.
#pragma once

#include <memory>

#include "kernels/stream/loop.hpp"
#include "lib/runtime/launch/device.hpp"

namespace cubeprobe {

// The stores are ordinary, or non-temporal if the ISA has those.
std::unique_ptr<Kernel> tiled_copy_kernel(const Isa& isa, Stores stores);

}  // namespace cubeprobe
