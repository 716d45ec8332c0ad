// The walk through memory that every streaming loop shares. Highway includes this once per target,
// hence the toggling guard.
#if defined(CUBEPROBE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CUBEPROBE_WALK_INL
#undef CUBEPROBE_WALK_INL
#else
#define CUBEPROBE_WALK_INL
#endif

#include <array>
#include <bit>

#include <hwy/highway.h>

#include "kernels/stream/loop.hpp"

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// At most a line, so that four vectors never exceed a step.
using Floats = hn::CappedTag<float, line_floats>;
using OneFloat = hn::CappedTag<float, 1>;

// A stream advances by four lines at a time. With one, several streams of non-temporal stores
// reach the memory controller too finely mixed, and lose a quarter of their rate.
inline constexpr std::size_t step_floats = 4 * line_floats;

// Asks for the lines that will be used some way past `step`. An address beyond the array is
// harmless to a prefetch, but may not be formed as a pointer.
template <Prefetch Hint>
HWY_INLINE void prefetch_ahead(const float* step) {
  if constexpr (Hint != Prefetch::off) {
    constexpr std::uintptr_t distance = Hint == Prefetch::l2 ? 4096 : 2048;
    constexpr int locality = std::array{0, 3, 2, 0}[static_cast<std::size_t>(Hint)];
    for (std::size_t line = 0; line < step_floats; line += line_floats) {
      const std::uintptr_t address = std::bit_cast<std::uintptr_t>(step + line) + distance;
      __builtin_prefetch(std::bit_cast<const void*>(address), 0, locality);
    }
  }
}

// The elements of each stream. What the streams leave over at the end is the tail.
template <unsigned Streams>
constexpr std::size_t stream_length(std::size_t count) {
  return count / (Streams * step_floats) * step_floats;
}

// Adds `steps` steps of every stream to four accumulators, which hide the latency of an addition.
// They are separate values because SVE's vectors can't be put in an array.
template <unsigned Streams, Prefetch Hint, typename D>
HWY_INLINE hn::Vec<D> add_steps(D d, const float* data, std::size_t length, std::size_t steps) {
  const Floats floats;
  const std::size_t lanes = hn::Lanes(d);
  auto sum0 = hn::Zero(d);
  auto sum1 = hn::Zero(d);
  auto sum2 = hn::Zero(d);
  auto sum3 = hn::Zero(d);
  for (const float* const end = data + steps * step_floats; data != end; data += step_floats) {
    for (unsigned stream = 0; stream < Streams; ++stream) {
      const float* const step = data + stream * length;
      prefetch_ahead<Hint>(step);
      for (std::size_t at = 0; at < step_floats; at += 4 * lanes) {
        sum0 = hn::Add(sum0, hn::BitCast(d, hn::Load(floats, step + at)));
        sum1 = hn::Add(sum1, hn::BitCast(d, hn::Load(floats, step + at + lanes)));
        sum2 = hn::Add(sum2, hn::BitCast(d, hn::Load(floats, step + at + 2 * lanes)));
        sum3 = hn::Add(sum3, hn::BitCast(d, hn::Load(floats, step + at + 3 * lanes)));
      }
    }
  }
  return hn::Add(hn::Add(sum0, sum1), hn::Add(sum2, sum3));
}

// Adds whole vectors from `at` on, and leaves `at` before the last few elements.
template <typename D>
HWY_INLINE hn::Vec<D> add_vectors(D d, const float* data, std::size_t& at, std::size_t count) {
  auto sum = hn::Zero(d);
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    sum = hn::Add(sum, hn::BitCast(d, hn::Load(Floats(), data + at)));
  }
  return sum;
}

template <typename Family, unsigned Streams>
Loop instance_with(Prefetch hint) {
  constexpr std::array<Loop, 4> loops{
      Family::template run<Streams, Prefetch::off>, Family::template run<Streams, Prefetch::l1>,
      Family::template run<Streams, Prefetch::l2>, Family::template run<Streams, Prefetch::once>};
  return loops.at(static_cast<std::size_t>(hint));
}

// The instance of Family::run<Streams, Hint> that a variant names.
template <typename Family>
Loop instance(const LoopVariant& variant) {
  const std::array loops{
      instance_with<Family, 1>(variant.prefetch), instance_with<Family, 2>(variant.prefetch),
      instance_with<Family, 4>(variant.prefetch), instance_with<Family, 8>(variant.prefetch)};
  return loops.at(static_cast<std::size_t>(std::countr_zero(variant.streams)));
}

}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
