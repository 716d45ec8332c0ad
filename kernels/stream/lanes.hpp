// The kernels that run a streaming loop on every unit of a cube, and that prepare and check its
// arrays. Each unit follows a lane.
//
// All are bound alike:
//   inputs    the lanes, one per unit; then, for each share of memory, the loop's sources
//   outputs   the cursors; the tallies, one per unit; then each share's destination, if any,
//             which may be an alias of its source
//   scalars   u64: how long to run, in ns. f32: the loop's scalar
#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "kernels/stream/loop.hpp"
#include "lib/launch/device.hpp"

namespace cubeprobe {

// A range of one share's arrays, in elements and whole lines. Units whose lanes name one cursor
// take turns at the next piece of the range, and wrap around at its end.
struct Lane {
  std::uint64_t share = 0;
  std::uint64_t begin = 0;
  std::uint64_t length = 0;
  std::uint64_t cursor = 0;
  std::uint64_t source_stride = 0;  // Source k starts at index k * source_stride of the pattern.
  std::uint64_t quota = std::numeric_limits<std::uint64_t>::max();  // The unit stops at this many.
};

struct Tally {
  std::uint64_t elements = 0;
  std::uint64_t checksum = 0;  // The sum of what the loop returned.
  std::uint64_t elapsed_ns = 0;
  std::uint64_t cpu_ns = 0;
  std::uint64_t wrong = 0;  // Elements that a check found to differ.
};

template <typename Record>
inline constexpr std::size_t words_in = sizeof(Record) / sizeof(std::uint64_t);

// Cursor i is word (i + 1) * cursor_words, on cache lines of its own. Word 0 is where the units
// agree on their start, and must be zero at launch.
inline constexpr std::size_t cursor_words = 16;

// No kernel stores this, and it is unequal even to itself.
inline constexpr float poison = std::numeric_limits<float>::quiet_NaN();

// What an element of the destination should be, given those of the sources.
using Reference = float (*)(float first, float second);

// Writes the elements from index `first` on.
using Filler = void (*)(std::span<float> data, std::uint64_t first);

// The units start together and run to a common deadline, or to their quotas.
std::unique_ptr<Kernel> stream_kernel(Loop loop, unsigned sources, bool stores);

// These three cover each lane of the destination once.
std::unique_ptr<Kernel> fill_kernel(Filler fill);
std::unique_ptr<Kernel> poison_kernel();
std::unique_ptr<Kernel> check_kernel(Reference reference);

// What belongs at `index` of the lane's destination array.
float expected_value(Reference reference, const Lane& lane, std::uint64_t index);

}  // namespace cubeprobe
