// The loops that store: write, copy and triad.
// clang-format off
#include "kernels/highway.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stream/store.cpp"
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// The number of sources tells the three apart: none is write, one is copy and two is triad.
template <unsigned Sources, Stores Kind>
struct Store {
  template <typename D>
  HWY_INLINE static hn::Vec<D> value(D d, const Operands& operands, std::size_t at) {
    if constexpr (Sources == 0) {
      return hn::Set(d, operands.scalar);
    } else if constexpr (Sources == 1) {
      return hn::Load(d, operands.first + at);
    } else {
      return hn::MulAdd(hn::Set(d, operands.scalar), hn::Load(d, operands.second + at),
                        hn::Load(d, operands.first + at));
    }
  }

  HWY_INLINE static void store_vector(const Operands& operands, std::size_t at) {
    const Floats d;
    if constexpr (Kind == Stores::nontemporal) {
      hn::Stream(value(d, operands, at), d, operands.out + at);
    } else {
      hn::Store(value(d, operands, at), d, operands.out + at);
    }
  }

  template <unsigned Streams, Prefetch Hint>
  static double run(const Operands& given) {
    // A copy, or each store might have changed the operands for all the compiler knows.
    const Operands operands = given;  // NOLINT(performance-unnecessary-copy-initialization)
    const std::size_t lanes = hn::Lanes(Floats());
    const std::size_t length = stream_length<Streams>(operands.count);
    for (std::size_t along = 0; along < length; along += step_floats) {
      for (unsigned stream = 0; stream < Streams; ++stream) {
        const std::size_t step = stream * length + along;
        if constexpr (Sources >= 1) prefetch_ahead<Hint>(operands.first + step);
        if constexpr (Sources >= 2) prefetch_ahead<Hint>(operands.second + step);
        // An ordinary store must first fetch its line.
        if constexpr (Kind == Stores::ordinary) prefetch_ahead<Hint>(operands.out + step);
        for (std::size_t at = 0; at < step_floats; at += lanes) store_vector(operands, step + at);
      }
    }
    std::size_t at = Streams * length;
    for (; at + lanes <= operands.count; at += lanes) store_vector(operands, at);
    for (; at < operands.count; ++at) {
      operands.out[at] = hn::GetLane(value(OneFloat(), operands, at));
    }
    if constexpr (Kind == Stores::nontemporal) hwy::FlushStream();
    return 0;
  }
};

template <unsigned Sources>
Loop select_stores(const LoopVariant& variant) {
  if constexpr (streams_past_cache(HWY_TARGET)) {
    if (variant.stores == Stores::nontemporal) {
      return instance<Store<Sources, Stores::nontemporal>>(variant);
    }
  }
  return variant.stores == Stores::ordinary ? instance<Store<Sources, Stores::ordinary>>(variant)
                                            : nullptr;
}

Loop select_store(unsigned sources, const LoopVariant& variant) {
  return std::array{select_stores<0>, select_stores<1>, select_stores<2>}.at(sources)(variant);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {
namespace {

HWY_EXPORT(select_store);

Loop store_loop(unsigned sources, const LoopVariant& variant) {
  return HWY_DISPATCH_TABLE(select_store)[dispatch_index(variant.isa)](sources, variant);
}

double libc_write(const Operands& operands) {
  const auto byte = static_cast<unsigned char>(std::bit_cast<std::uint32_t>(operands.scalar));
  std::memset(operands.out, byte, operands.count * sizeof(float));
  return 0;
}

double libc_copy(const Operands& operands) {
  std::memcpy(operands.out, operands.first, operands.count * sizeof(float));
  return 0;
}

}  // namespace

Loop write_loop(const LoopVariant& variant) {
  return variant.stores == Stores::libc ? libc_write : store_loop(0, variant);
}

Loop copy_loop(const LoopVariant& variant) {
  return variant.stores == Stores::libc ? libc_copy : store_loop(1, variant);
}

Loop triad_loop(const LoopVariant& variant) {
  return store_loop(2, variant);
}

}  // namespace cubeprobe
#endif
