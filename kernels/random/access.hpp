// Kernels that access a table's cache lines in a scattered order, with many accesses in flight.
//
// They are bound as kernels/timed.hpp has it, with the tables as further u64 outputs.
#pragma once

#include <vector>

#include "kernels/latency/cycle.hpp"
#include "kernels/stream/loop.hpp"
#include "kernels/timed.hpp"

namespace cubeprobe {

// Word 0 of line i holds i + line_tag, so what a run has loaded shows how many loads it made. Word
// 1 counts the line's updates.
inline constexpr std::uint64_t line_tag = 0x9e3779b97f4a7c15;
// The fewest accesses that a unit makes.
inline constexpr std::uint64_t least_accesses = 256;

// The most that a table can use of this many bytes, which are 4 KiB or more.
constexpr Bytes table_bytes(Bytes bytes) {
  return leading_bits(bytes, 4);
}

// A scattered order that has each line once. With independent random numbers, a table of four
// times the caches would still find a quarter of its accesses cached.
class LineOrder {
 public:
  explicit LineOrder(std::uint64_t lines)
      : bits_(static_cast<unsigned>(std::bit_width(lines)) - 5), block_lines_(lines >> bits_) {}

  [[nodiscard]] std::uint64_t lines() const { return block_lines_ << bits_; }
  // The low bits of `position` pick a block of 16 to 30 lines, and the rest a line in that.
  [[nodiscard]] std::uint64_t line_at(std::uint64_t position) const {
    const std::uint64_t mask = (std::uint64_t{1} << bits_) - 1;
    const std::uint64_t mixed = position * line_tag & mask;
    const std::uint64_t hash = (mixed ^ mixed >> (bits_ / 2 + 1)) * line_tag;
    // The two lines of a pair are half a lap apart, since some CPUs fetch lines in pairs.
    std::uint64_t line = 2 * (position >> bits_);
    if (line >= block_lines_) line -= block_lines_ - 1;
    // Each block starts at another line, or only a few cache sets and channels would be in use.
    line = (line ^ hash >> 63U) + (hash >> 59U & 14U);
    return (hash & mask) * block_lines_ + (line < block_lines_ ? line : line - block_lines_);
  }

 private:
  unsigned bits_;
  std::uint64_t block_lines_;
};

// One unit's part of a table: every `step`th position of its order, from `first`, wrapping around.
struct TablePart {
  std::size_t table = 0;
  std::uint64_t first = 0;
  std::uint64_t step = 1;  // The number of units on the table.
};

// With `first` below `step` in each part, the units tag every line and clear its count.
std::unique_ptr<Kernel> tag_kernel(std::vector<TablePart> parts);
// A unit's checksum is its accesses times line_tag. `hint` is off, l1 or l2.
std::unique_ptr<Kernel> random_kernel(std::vector<TablePart> parts, bool updates, Prefetch hint);

inline constexpr std::size_t most_chains = 32;
// One unit follows `chains` pointers along a linked cycle, for `steps` each. The first starts at
// step `first`, and each other where the one before will end. The checksum is the sum of the words
// at which they end.
std::unique_ptr<Kernel> multichase_kernel(const Cycle& cycle, std::uint64_t first,
                                          std::size_t chains, std::uint64_t steps);

}  // namespace cubeprobe
