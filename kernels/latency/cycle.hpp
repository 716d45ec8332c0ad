// An order in which to visit cache lines, of which any step can be computed without the others. So
// a chase along it can be checked after any number of steps.
#pragma once

#include <cstdint>

#include "lib/base/units.hpp"

namespace cubeprobe {

inline constexpr Bytes chased_line_bytes = 64;
inline constexpr std::uint64_t words_per_line = chased_line_bytes / sizeof(std::uint64_t);

// Rounds `bytes`, which is at least 256, down to a size that a cycle can cover.
constexpr Bytes cycle_bytes(Bytes bytes) {
  return leading_bits(round_down(bytes, 2 * chased_line_bytes), 5);
}

enum class Order { random, sequential };

struct Cycle {
  std::uint64_t lines = 0;  // Must cover a size that cycle_bytes gives.
  Order order = Order::random;
  // The word used in the first line. Cycles that use different words can share lines.
  std::uint64_t first_word = 0;

  // The word that a chase reaches after `step` steps.
  [[nodiscard]] std::uint64_t word_at(std::uint64_t step) const;
};

}  // namespace cubeprobe
