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

// CUBEPROBE_BEFORE_LOOPS is HWY_BEFORE_NAMESPACE for a source with hundreds of instances of a loop.
// SSE2 is only the fallback for a CPU without AVX2, so GCC optimizes it less, for a shorter build.
#undef CUBEPROBE_FALLBACK_TARGET
#undef CUBEPROBE_BEFORE_LOOPS
#if HWY_COMPILER_GCC_ACTUAL && defined(__OPTIMIZE__) && defined(HWY_MINOR) && HWY_TARGET == HWY_SSE2
#define CUBEPROBE_FALLBACK_TARGET true
#define CUBEPROBE_BEFORE_LOOPS() \
  HWY_BEFORE_NAMESPACE();        \
  _Pragma("GCC optimize(\"O1\")") static_assert(true)
#else
#define CUBEPROBE_FALLBACK_TARGET false
#define CUBEPROBE_BEFORE_LOOPS() HWY_BEFORE_NAMESPACE()
#endif

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors are capped at one cache line, so that four of them never exceed a step.
using Floats = hn::CappedTag<float, line_floats>;
using OneFloat = hn::CappedTag<float, 1>;

// A stream advances by four lines at a time. With one, several streams of non-temporal stores
// reach the memory controller too finely mixed, and lose a quarter of their rate.
inline constexpr std::size_t step_floats = 4 * line_floats;

constexpr std::uintptr_t prefetch_distance(Prefetch hint) {
  return hint == Prefetch::l2 ? 4096 : 2048;
}

// Asks for the lines that will be used some way past `step`. An address beyond the array is
// harmless to a prefetch, but may not be formed as a pointer.
template <Prefetch Hint>
HWY_INLINE void prefetch_ahead(const float* step) {
  if constexpr (Hint != Prefetch::off) {
    constexpr int locality = std::array{0, 3, 2, 0}[static_cast<std::size_t>(Hint)];
    for (std::size_t line = 0; line < step_floats; line += line_floats) {
      const std::uintptr_t address =
          std::bit_cast<std::uintptr_t>(step + line) + prefetch_distance(Hint);
      __builtin_prefetch(std::bit_cast<const void*>(address), 0, locality);
    }
  }
}

template <Stores Kind>
HWY_INLINE void store_as(hn::Vec<Floats> value, float* to) {
  if constexpr (Kind == Stores::nontemporal) {
    hn::Stream(value, Floats(), to);
  } else {
    hn::Store(value, Floats(), to);
  }
}

// The elements in each stream. The caller handles the remainder as a tail.
template <unsigned Streams>
constexpr std::size_t stream_length(std::size_t count) {
  return count / (Streams * step_floats) * step_floats;
}

// What is added up: the first array's elements as lanes of D, or their products with the second's.
template <bool Products>
struct Terms {
  const float* first = nullptr;
  const float* second = nullptr;

  template <typename D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> add_to(D d, hn::Vec<D> sum, std::size_t at) const {
    if constexpr (Products) {
      return hn::MulAdd(hn::Load(d, first + at), hn::Load(d, second + at), sum);
    } else {
      return hn::Add(sum, hn::BitCast(d, hn::Load(Floats(), first + at)));
    }
  }
};

// Adds the steps from `along` to `end` of every stream to four accumulators, which hide the latency
// of an addition. They are separate values because SVE's vectors can't be put in an array.
template <unsigned Streams, Prefetch Hint, typename D, bool Products>
HWY_INLINE hn::Vec<D> add_steps(D d, Terms<Products> terms, std::size_t along, std::size_t end,
                                std::size_t length) {
  const std::size_t lanes = hn::Lanes(d);
  auto sum0 = hn::Zero(d);
  auto sum1 = hn::Zero(d);
  auto sum2 = hn::Zero(d);
  auto sum3 = hn::Zero(d);
  // Interleave the streams line by line: by whole steps, four streams lose a sixth of their rate.
  const auto place = [&](std::size_t element) {
    const std::size_t line = element / line_floats;
    return along + line % Streams * length + line / Streams * line_floats + element % line_floats;
  };
  for (; along != end; along += step_floats) {
    for (unsigned stream = 0; stream < Streams; ++stream) {
      prefetch_ahead<Hint>(terms.first + stream * length + along);
      if constexpr (Products) prefetch_ahead<Hint>(terms.second + stream * length + along);
    }
#pragma GCC unroll 32
    for (std::size_t at = 0; at < Streams * step_floats; at += 4 * lanes) {
      sum0 = terms.add_to(d, sum0, place(at));
      sum1 = terms.add_to(d, sum1, place(at + lanes));
      sum2 = terms.add_to(d, sum2, place(at + 2 * lanes));
      sum3 = terms.add_to(d, sum3, place(at + 3 * lanes));
    }
  }
  return hn::Add(hn::Add(sum0, sum1), hn::Add(sum2, sum3));
}

// Adds whole vectors from `at` on, and leaves `at` before the last few elements.
template <typename D, bool Products>
HWY_INLINE hn::Vec<D> add_vectors(D d, Terms<Products> terms, std::size_t& at, std::size_t count) {
  auto sum = hn::Zero(d);
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) sum = terms.add_to(d, sum, at);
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
