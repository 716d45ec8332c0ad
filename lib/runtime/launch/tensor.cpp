#include "lib/runtime/launch/tensor.hpp"

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {

TensorLayout contiguous(Dims shape) {
  Dims strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return {std::move(shape), strides};
}

std::optional<std::uint64_t> element_count(std::span<const std::uint64_t> shape) {
  if (std::ranges::count(shape, 0U) > 0) return 0;
  std::uint64_t count = 1;
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) return std::nullopt;
  }
  return count;
}

std::optional<std::uint64_t> extent_of(const TensorLayout& layout) {
  if (element_count(layout.shape) == 0U) return 0;
  std::uint64_t extent = 1;
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    std::uint64_t reach = 0;
    if (__builtin_mul_overflow(layout.shape[axis] - 1, layout.strides[axis], &reach) ||
        __builtin_add_overflow(extent, reach, &extent)) {
      return std::nullopt;
    }
  }
  return extent;
}

Dims parse_dims(std::string_view text) {
  const std::vector<std::string> words = split(lower_case(text), 'x');
  if (words.size() > most_dims) {
    throw UsageError("{:?} has more than the limit of {} dimensions", text, most_dims);
  }
  Dims dims;
  Dims factors;
  for (std::string word : words) {
    const std::size_t power = word.empty() ? 0 : std::string_view("kmg").find(word.back()) + 1;
    if (power > 0) word.pop_back();
    if (word.empty() || trim(word).find_first_not_of("0123456789") != std::string::npos) {
      throw UsageError("{:?} is not a shape; write it like 8192x8192, 16x4M or 64M", text);
    }
    const std::uint64_t number = to_number(word).value_or(UINT64_MAX);
    if (number == 0) throw UsageError("{:?} is empty: every extent must be at least 1", text);
    factors.insert(factors.end(), {number, std::uint64_t{1} << (10 * power)});
    dims.push_back(number * factors.back());
  }
  factors.push_back(2 * sizeof(std::uint64_t));  // Bytes for the widest input and its output.
  if (!element_count(factors)) {
    throw UsageError("{:?} is too large: its size in bytes overflows 64 bits", text);
  }
  return dims;
}

std::string format_dims(std::span<const std::uint64_t> dims) {
  return joined(dims, "x");
}

}  // namespace cubeprobe
