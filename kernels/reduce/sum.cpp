// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/sum.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include "kernels/reduce/sum.hpp"

#include <algorithm>

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// Sums the first array's elements, or their products with the second array's.
template <bool Products>
struct Sum {
  HWY_INLINE static double total(hn::Vec<Floats> sums) {
    return hn::GetLane(hn::SumOfLanes(Floats(), sums));
  }

  template <unsigned Streams, Prefetch Hint>
  static double run(const Operands& operands) {
    const Floats d;
    const Terms<Products> terms{operands.first, operands.second};
    const std::size_t length = stream_length<Streams>(operands.count);
    const std::size_t count = operands.count;
    constexpr std::size_t block = sum_block_floats / Streams;  // Elements per stream.
    double sum = 0;
    // Adding up the lanes is slow, so `sums` carries on across short passes until it holds a block.
    auto sums = hn::Zero(d);
    std::size_t held = 0;
    for (std::size_t left = operands.passes; another_pass(left);) {
      for (std::size_t along = 0; along < length; along += block) {
        const std::size_t end = std::min(along + block, length);
        held += end - along;
        if (held > block) {
          sum += total(sums);
          sums = hn::Zero(d);
          held = end - along;
        }
        sums = hn::Add(sums, add_steps<Streams, Hint>(d, terms, along, end, length));
      }
      std::size_t at = Streams * length;
      if (at == count) continue;
      sum += total(add_vectors(d, terms, at, count));
#pragma GCC unroll 1  // Unrolling the last few elements would only slow the build.
      for (; at < count; ++at) sum += terms.first[at] * (Products ? terms.second[at] : 1);
    }
    sum += total(sums);
    return sum;
  }
};

Loop select_sum(bool products, const LoopVariant& variant) {
  return products ? instance<Sum<true>>(variant) : instance<Sum<false>>(variant);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_sum);

Loop sum_loop(const LoopVariant& variant) {
  return HWY_DISPATCH_TABLE(select_sum)[dispatch_index(variant.isa)](false, variant);
}

Loop dot_loop(const LoopVariant& variant) {
  return HWY_DISPATCH_TABLE(select_sum)[dispatch_index(variant.isa)](true, variant);
}

}  // namespace cubeprobe
#endif
