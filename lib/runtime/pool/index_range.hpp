// Ranges of indices, and the ways to split one.
#pragma once

#include <algorithm>
#include <cstdint>

#include "lib/base/units.hpp"

namespace cubeprobe {

struct IndexRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] constexpr std::uint64_t size() const { return end - begin; }
  bool operator==(const IndexRange&) const = default;
};

// Parts that cover a range in order, and differ in size by at most `multiple`. Each size is
// divisible by `multiple`, except perhaps that of the last non-empty part.
struct Partition {
  IndexRange range;
  std::uint64_t multiple = 1;
  std::uint64_t parts = 0;

  [[nodiscard]] constexpr IndexRange operator[](std::uint64_t part) const {
    return {boundary(part), boundary(part + 1)};
  }
  // Where `part` begins.
  [[nodiscard]] constexpr std::uint64_t boundary(std::uint64_t part) const {
    const std::uint64_t steps = divide_up(range.size(), multiple);
    const std::uint64_t before = steps / parts * part + std::min(part, steps % parts);
    return before < steps ? range.begin + before * multiple : range.end;
  }
};

// Splits into exactly `parts` parts. The last ones are empty if the range is too short.
constexpr Partition split_evenly(IndexRange range, std::uint64_t parts,
                                 std::uint64_t multiple = 1) {
  return {range, multiple, parts};
}

// Splits into the fewest parts of at most `most` indices, or of `multiple` if that is more.
constexpr Partition split_by_size(IndexRange range, std::uint64_t most,
                                  std::uint64_t multiple = 1) {
  const std::uint64_t steps = divide_up(range.size(), multiple);
  return {range, multiple, divide_up(steps, std::max<std::uint64_t>(most / multiple, 1))};
}

}  // namespace cubeprobe
