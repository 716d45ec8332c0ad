#include "kernels/stream/segments.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernels/stream/pattern.hpp"

namespace cubeprobe {
namespace {

// Large pieces keep the hardware prefetchers running.
constexpr std::uint64_t smallest_piece = 32 * kib / sizeof(float);
constexpr std::uint64_t largest_piece = 2 * mib / sizeof(float);

Segment segment_of(const Unit& unit) {
  std::array<std::uint64_t, words_in<Segment>> words{};
  const auto table = unit.input<std::uint64_t>(0);
  std::ranges::copy(table.subspan(unit.index() * words.size(), words.size()), words.begin());
  return std::bit_cast<Segment>(words);
}

template <typename T>
std::span<T> within(std::span<T> array, const Segment& segment) {
  if (segment.begin + segment.length > array.size())
    throw LaunchError("a segment leaves its array");
  return array.subspan(segment.begin, segment.length);
}

std::span<float> destination(const Unit& unit, const Segment& segment) {
  return within(unit.output<float>(2 + segment.share), segment);
}

// Runs the loop over `count` elements of a segment from a cursor's position.
std::uint64_t run_piece(Loop loop, const Operands& whole, const Segment& segment,
                        std::uint64_t position, std::uint64_t count) {
  const std::uint64_t window = segment.window_length();
  std::uint64_t skipped = position % window;
  std::uint64_t start = segment.place(position) - skipped;
  const auto advanced = [&](auto* array) {
    return array == nullptr ? array : array + start + skipped;
  };
  double checksum = 0;  // A sum of whole numbers far below 2^53, so it is exact.
  for (; count > 0; skipped = 0, start = (start == 0 ? segment.length : start) - window) {
    Operands part{advanced(whole.out), advanced(whole.first), advanced(whole.second), whole.scalar,
                  std::min(count, window - skipped)};
    if (part.count == segment.length) part.passes = count / segment.length;
    checksum += loop(part);
    count -= part.count * part.passes;
  }
  return static_cast<std::uint64_t>(std::llrint(checksum));
}

void stream(const Unit& unit, Loop loop, unsigned sources, bool stores) {
  const Segment segment = segment_of(unit);
  const auto source = [&](unsigned index) -> const float* {
    if (index >= sources) return nullptr;
    return within(unit.input<float>(1 + segment.share * sources + index), segment).data();
  };
  const Operands whole{stores ? destination(unit, segment).data() : nullptr, source(0), source(1),
                       unit.scalar<float>(0), segment.length};
  const std::atomic_ref cursor(unit.output<std::uint64_t>(0)[(segment.cursor + 1) * cursor_words]);
  const bool idles = segment.duty < full_duty;

  TimedRun timed(unit);
  Tally& tally = timed.tally;
  bool in_time = true;
  while (in_time && tally.elements < segment.quota) {
    const std::uint64_t began_ns = tally.elapsed_ns;
    const std::uint64_t piece =
        std::min(timed.next_piece(smallest_piece, idles ? smallest_piece : largest_piece),
                 segment.quota - tally.elements);
    tally.checksum +=
        run_piece(loop, whole, segment, cursor.fetch_add(piece, std::memory_order_relaxed), piece);
    tally.elements += piece;
    in_time = timed.goes_on();
    const std::uint64_t resume_ns =
        began_ns + (tally.elapsed_ns - began_ns) * full_duty / segment.duty;
    for (; in_time && tally.elapsed_ns < resume_ns; in_time = timed.goes_on()) relax();
  }
  timed.finish();
}

// Both instructions act on the caches of all cores, and need no privilege under Linux.
void evict_line(const float* line) {
#ifdef __x86_64__
  __builtin_ia32_clflush(line);
#else
  asm volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
}

void wait_for_evictions() {
#ifdef __x86_64__
  __builtin_ia32_mfence();
#else
  asm volatile("dsb sy" : : : "memory");
#endif
}

}  // namespace

std::unique_ptr<Kernel> stream_kernel(Loop loop, unsigned sources, bool stores) {
  return std::make_unique<CpuKernel>(
      Placement::together, [=](const Unit& unit) { stream(unit, loop, sources, stores); });
}

std::unique_ptr<Kernel> background_kernel(Loop loop, unsigned sources, bool stores,
                                          std::function<void(const Unit&)> foreground) {
  return std::make_unique<CpuKernel>(
      Placement::together, [=, foreground = std::move(foreground)](const Unit& unit) {
        unit.index() == 0 ? foreground(unit) : stream(unit, loop, sources, stores);
      });
}

std::unique_ptr<Kernel> evict_kernel() {
  return std::make_unique<CpuKernel>(Placement::pinned, [](const Unit& unit) {
    const Segment segment = segment_of(unit);
    const auto source = within(unit.input<float>(1 + segment.share), segment);
    const std::uint64_t position =
        unit.output<std::uint64_t>(0)[(segment.cursor + 1) * cursor_words];
    for (std::uint64_t at = 0; at < std::min(segment.quota, segment.length); at += line_floats) {
      evict_line(&source[segment.place(position + at)]);
    }
    wait_for_evictions();
  });
}

std::unique_ptr<Kernel> fill_kernel(Filler fill) {
  return std::make_unique<CpuKernel>(Placement::pinned, [=](const Unit& unit) {
    const Segment segment = segment_of(unit);
    fill(destination(unit, segment), segment.begin);
  });
}

std::unique_ptr<Kernel> poison_kernel() {
  return std::make_unique<CpuKernel>(Placement::pinned, [](const Unit& unit) {
    std::ranges::fill(destination(unit, segment_of(unit)), poison);
  });
}

std::unique_ptr<Kernel> check_kernel(Reference reference) {
  return std::make_unique<CpuKernel>(Placement::pinned, [=](const Unit& unit) {
    const Segment segment = segment_of(unit);
    Tally tally;
    for (const float value : destination(unit, segment)) {
      if (value != expected_value(reference, segment, segment.begin + tally.elements))
        ++tally.wrong;
      ++tally.elements;
    }
    report(unit, tally);
  });
}

float expected_value(Reference reference, const Segment& segment, std::uint64_t index) {
  return reference(pattern_value(index), pattern_value(segment.source_stride + index));
}

}  // namespace cubeprobe
