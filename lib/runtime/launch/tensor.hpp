// The shapes and strides of tensors, in elements and in checked 64-bit arithmetic.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cubeprobe {

using Dims = std::vector<std::uint64_t>;

inline constexpr std::size_t most_dims = 8;

struct TensorLayout {
  Dims shape;
  Dims strides;  // 0 repeats an element along that axis.
};

// A row-major layout. The shape's element count must not overflow.
TensorLayout contiguous(Dims shape);

// Both element_count and extent_of give nothing if the answer overflows.
std::optional<std::uint64_t> element_count(std::span<const std::uint64_t> shape);
// The number of elements from the first to the last that the layout addresses.
std::optional<std::uint64_t> extent_of(const TensorLayout& layout);

// "8192x8192" or "16x4M", where k, M and G are powers of 1024. Throws UsageError, also for an
// extent of 0, for too many of them, and for a count that overflows.
Dims parse_dims(std::string_view text);
std::string format_dims(std::span<const std::uint64_t> dims);

}  // namespace cubeprobe
