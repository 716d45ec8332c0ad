// The kernels that run a streaming loop on every unit of a cube, and that prepare and check its
// arrays. Each unit works on one segment.
//
// All have the same bindings, which extend those of kernels/timed.hpp:
//   inputs    the segments, one per unit; then, for each share of memory, the loop's sources
//   outputs   the cursors; the tallies; then each share's destination, if any, which may be an
//             alias of its source
//   scalars   u64: how long to run. f32: the loop's scalar
#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "kernels/stream/loop.hpp"
#include "kernels/timed.hpp"

namespace cubeprobe {

inline constexpr std::uint64_t full_duty = 64;

// The duration of a launch that ends at its segments' quotas.
inline constexpr Seconds no_deadline = std::chrono::hours(1);

// A range of one share's arrays, counted in elements and made of whole lines. Units whose segments
// name the same cursor take the range's pieces in turn, and wrap around at its end.
struct Segment {
  std::uint64_t share = 0;
  std::uint64_t begin = 0;
  std::uint64_t length = 0;
  std::uint64_t cursor = 0;
  std::uint64_t source_stride = 0;  // Source k starts at index k * source_stride of the pattern.
  std::uint64_t quota = std::numeric_limits<std::uint64_t>::max();  // Most elements to stream.
  // If not 0, the range is whole windows of this length, which are taken from the last to the
  // first. So no prefetcher runs on from one into the next.
  std::uint64_t window = 0;
  std::uint64_t duty = full_duty;  // The unit streams duty / full_duty of the time, and then idles.
  std::uint64_t worker = 0;

  [[nodiscard]] std::uint64_t window_length() const { return window == 0 ? length : window; }
  // Where in the range a cursor's position lies.
  [[nodiscard]] std::uint64_t place(std::uint64_t position) const {
    const std::uint64_t each = window_length();
    return length - each - round_down(position % length, each) + position % each;
  }
};

// Cursor i is word (i + 1) * cursor_words, on cache lines of its own.
inline constexpr std::size_t cursor_words = 16;

// Marks unwritten elements: no kernel stores a NaN, and it equals nothing.
inline constexpr float poison = std::numeric_limits<float>::quiet_NaN();

// What an element of the destination should be, given those of the sources.
using Reference = float (*)(float first, float second);

// Writes the elements from index `first` on.
using Filler = void (*)(std::span<float> data, std::uint64_t first);

// The units start together and run to a common deadline, or to their quotas.
std::unique_ptr<Kernel> stream_kernel(Loop loop, unsigned sources, bool stores);
// Like stream_kernel, except that unit 0 runs `foreground`.
std::unique_ptr<Kernel> background_kernel(Loop loop, unsigned sources, bool stores,
                                          std::function<void(const Unit&)> foreground);

// Drives the next `quota` elements of each segment's one source out of every cache of the CPUs.
std::unique_ptr<Kernel> evict_kernel();

// The fill, poison and check kernels each pass once over every segment of the destination.
std::unique_ptr<Kernel> fill_kernel(Filler fill);
std::unique_ptr<Kernel> poison_kernel();
std::unique_ptr<Kernel> check_kernel(Reference reference);

// What belongs at `index` of the segment's destination array.
float expected_value(Reference reference, const Segment& segment, std::uint64_t index);

}  // namespace cubeprobe
