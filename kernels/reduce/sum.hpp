// The sum of an array of floats, and of the products of two, as streaming loops.
#pragma once

#include "kernels/stream/loop.hpp"

namespace cubeprobe {

// Adds blocks of at most this many elements in f32, and the blocks' sums in f64. So the error
// doesn't grow with the length, and whole numbers up to 1024 add up exactly.
inline constexpr std::size_t sum_block_floats = 16384;

Loop sum_loop(const LoopVariant& variant);
Loop dot_loop(const LoopVariant& variant);

}  // namespace cubeprobe
