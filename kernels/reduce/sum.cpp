// clang-format off
#include "kernels/highway.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/sum.cpp"
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include "kernels/reduce/sum.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// Of the first array's elements, or of their products with the second's.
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
    double sum = 0;
    for (std::size_t along = 0; along < length; along += sum_block_floats / Streams) {
      const std::size_t end = std::min(along + sum_block_floats / Streams, length);
      sum += total(add_steps<Streams, Hint>(d, terms, along, end, length));
    }
    std::size_t at = Streams * length;
    sum += total(add_vectors(d, terms, at, operands.count));
    for (; at < operands.count; ++at)
      sum += operands.first[at] * (Products ? operands.second[at] : 1);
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
