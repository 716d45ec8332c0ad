// The data that kernels stream: varied and never zero, with sums that are known in advance.
#pragma once

#include <cstdint>
#include <span>

namespace cubeprobe {

// The element at `index` of a buffer: a whole number from 512 to 1023.
float pattern_value(std::uint64_t index);
// Writes the elements from index `first` on.
void fill_pattern(std::span<float> data, std::uint64_t first);

// Over `count` elements from index `first`, in constant time: the sum of the values, and the sum
// of their bit patterns modulo 2^32.
std::uint64_t pattern_sum(std::uint64_t first, std::uint64_t count);
std::uint32_t pattern_bits_sum(std::uint64_t first, std::uint64_t count);

// What a dot product multiplies the pattern by: 1 or -1, so that its blocks still add up exactly.
float weight_value(std::uint64_t index);
void fill_weights(std::span<float> data, std::uint64_t first);
// The sum of the values times their weights, in constant time.
std::int64_t pattern_dot(std::uint64_t first, std::uint64_t count);

}  // namespace cubeprobe
