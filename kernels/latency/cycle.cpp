#include "kernels/latency/cycle.hpp"

#include <bit>

namespace cubeprobe {
namespace {

// A permutation of the numbers below `count`, which is a small number times a power of two. Each
// statement in the loop is invertible, so no two indices collide.
std::uint64_t scrambled(std::uint64_t index, std::uint64_t count) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  const auto bits = static_cast<unsigned>(std::countr_zero(count));
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  const std::uint64_t blocks = count >> bits;
  std::uint64_t block = index >> bits;
  std::uint64_t low = index & mask;
  for (std::uint64_t round = 1; round <= 3; ++round) {
    low = (low + block + round) * odd & mask;
    low ^= low >> (bits / 2 + 1);
    block += (((low + round) * odd) >> 32U) * blocks >> 32U;
    if (block >= blocks) block -= blocks;
  }
  return (block << bits) | low;
}

}  // namespace

std::uint64_t Cycle::word_at(std::uint64_t step) const {
  if (step >= lines) step %= lines;
  if (order == Order::sequential) return first_word + step * words_per_line;
  // Some CPUs fetch lines in pairs. The two of a pair are half a lap apart, so by then the second
  // has been evicted again.
  const std::uint64_t pairs = lines / 2;
  const std::uint64_t half = step < pairs ? 0 : 1;
  return first_word + (2 * scrambled(step - half * pairs, pairs) + half) * words_per_line;
}

}  // namespace cubeprobe
