// Reads memory, doing just enough work to prove that every byte arrived.
// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stream/read.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

struct Read {
  template <unsigned Streams, Prefetch Hint>
  static double run(const Operands& operands) {
    const hn::RebindToUnsigned<Floats> words;
    const std::size_t length = stream_length<Streams>(operands.count);
    const std::size_t count = operands.count;
    const Terms<false> terms{operands.first};
    auto sums = hn::Zero(words);
    std::uint32_t sum = 0;
    for (std::size_t left = operands.passes; another_pass(left);) {
      sums = hn::Add(sums, add_steps<Streams, Hint>(words, terms, 0, length, length));
      std::size_t at = Streams * length;
      if (at == count) continue;
      sums = hn::Add(sums, add_vectors(words, terms, at, count));
#pragma GCC unroll 1  // Unrolling the last few elements would only slow the build.
      for (; at < count; ++at) sum += std::bit_cast<std::uint32_t>(terms.first[at]);
    }
    sum += hn::GetLane(hn::SumOfLanes(words, sums));
    return sum;
  }
};

Loop select_read(const LoopVariant& variant) {
  return instance<Read>(variant);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_read);

Loop read_loop(const LoopVariant& variant) {
  return HWY_DISPATCH_TABLE(select_read)[dispatch_index(variant.isa)](variant);
}

}  // namespace cubeprobe
#endif
