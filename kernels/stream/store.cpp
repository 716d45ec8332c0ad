// The loops that store: write, copy, scale, add, triad and the mixes of reads and writes.
// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stream/store.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/stream/walk-inl.hpp"
// clang-format on

#include <cstring>

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// Checking the output can't tell one pass from several, so all stores share this one tested loop.
template <void (*Once)(const Operands&), Stores Kind>
double every_pass(const Operands& given) {
  // Work on a copy, or the compiler must assume that any store may change the operands.
  const Operands operands = given;  // NOLINT(performance-unnecessary-copy-initialization)
  for (std::size_t left = operands.passes; another_pass(left);) Once(operands);
  if constexpr (Kind == Stores::nontemporal) hwy::FlushStream();
  return 0;
}

// With `Merges`, the scalar is a mask of the bits to keep from the destination.
template <Formula What, Stores Kind, bool Merges = false>
struct Store {
  template <typename D>
  HWY_INLINE static hn::Vec<D> value(D d, const Operands& operands, std::size_t at) {
    if constexpr (!Merges) return computed(d, operands, at);
    return hn::OrAnd(computed(d, operands, at), hn::Load(d, operands.out + at),
                     hn::Set(d, operands.scalar));
  }

  template <typename D>
  HWY_INLINE static hn::Vec<D> computed(D d, const Operands& operands, std::size_t at) {
    if constexpr (What == Formula::write) {
      return hn::Set(d, Merges ? written_value : operands.scalar);
    } else if constexpr (What == Formula::copy) {
      return hn::Load(d, operands.first + at);
    } else if constexpr (What == Formula::scale) {
      return hn::Mul(hn::Set(d, operands.scalar), hn::Load(d, operands.first + at));
    } else if constexpr (What == Formula::add) {
      return hn::Add(hn::Load(d, operands.first + at), hn::Load(d, operands.second + at));
    } else {
      return hn::MulAdd(hn::Set(d, operands.scalar), hn::Load(d, operands.second + at),
                        hn::Load(d, operands.first + at));
    }
  }

  HWY_INLINE static void store_vector(const Operands& operands, std::size_t at) {
    store_as<Kind>(value(Floats(), operands, at), operands.out + at);
  }

  template <unsigned Streams, Prefetch Hint>
  HWY_INLINE static void store_once(const Operands& operands) {
    const std::size_t lanes = hn::Lanes(Floats());
    const std::size_t length = stream_length<Streams>(operands.count);
    for (std::size_t along = 0; along < length; along += step_floats) {
      for (unsigned stream = 0; stream < Streams; ++stream) {
        const std::size_t step = stream * length + along;
        if constexpr (What >= Formula::copy) prefetch_ahead<Hint>(operands.first + step);
        if constexpr (What >= Formula::add) prefetch_ahead<Hint>(operands.second + step);
        // An ordinary store must first fetch its line.
        if constexpr (Kind == Stores::ordinary) prefetch_ahead<Hint>(operands.out + step);
#if CUBEPROBE_FALLBACK_TARGET
#pragma GCC unroll 4  // One line at a time. For the other targets, -O3 unrolls the whole step.
#endif
        for (std::size_t at = 0; at < step_floats; at += lanes) store_vector(operands, step + at);
      }
    }
    std::size_t at = Streams * length;
    for (; at + lanes <= operands.count; at += lanes) store_vector(operands, at);
#pragma GCC unroll 1  // Unrolling the last few elements would only slow the build.
    for (; at < operands.count; ++at) {
      operands.out[at] = hn::GetLane(value(OneFloat(), operands, at));
    }
  }

  template <unsigned Streams, Prefetch Hint>
  static constexpr Loop run = every_pass<store_once<Streams, Hint>, Kind>;
};

template <Formula What>
Loop select_stores(const LoopVariant& variant) {
  if constexpr (streams_past_cache(HWY_TARGET)) {
    if (variant.stores == Stores::nontemporal) {
      return instance<Store<What, Stores::nontemporal>>(variant);
    }
  }
  return variant.stores == Stores::ordinary ? instance<Store<What, Stores::ordinary>>(variant)
                                            : nullptr;
}

Loop select_store(Formula what, const LoopVariant& variant) {
  using enum Formula;
  return std::array{select_stores<write>, select_stores<copy>, select_stores<scale>,
                    select_stores<add>, select_stores<triad>}
      .at(static_cast<std::size_t>(what))(variant);
}

Loop select_mix(unsigned sources, const LoopVariant& variant) {
  using enum Formula;
  constexpr Stores kind = Stores::ordinary;
  return std::array{instance<Store<write, kind, true>>, instance<Store<copy, kind, true>>,
                    instance<Store<add, kind, true>>}
      .at(sources)(variant);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {
namespace {

HWY_EXPORT(select_store);
HWY_EXPORT(select_mix);

Loop store_loop(Formula what, const LoopVariant& variant) {
  return HWY_DISPATCH_TABLE(select_store)[dispatch_index(variant.isa)](what, variant);
}

void memset_once(const Operands& operands) {
  const auto byte = static_cast<unsigned char>(std::bit_cast<std::uint32_t>(operands.scalar));
  std::memset(operands.out, byte, operands.count * sizeof(float));
}

void memcpy_once(const Operands& operands) {
  std::memcpy(operands.out, operands.first, operands.count * sizeof(float));
}

constexpr Loop libc_write = HWY_STATIC_DISPATCH(every_pass)<memset_once, Stores::libc>;
constexpr Loop libc_copy = HWY_STATIC_DISPATCH(every_pass)<memcpy_once, Stores::libc>;

}  // namespace

Loop write_loop(const LoopVariant& variant) {
  return variant.stores == Stores::libc ? libc_write : store_loop(Formula::write, variant);
}

Loop copy_loop(const LoopVariant& variant) {
  return variant.stores == Stores::libc ? libc_copy : store_loop(Formula::copy, variant);
}

template <unsigned Sources>
Loop mix_loop(const LoopVariant& variant) {
  return HWY_DISPATCH_TABLE(select_mix)[dispatch_index(variant.isa)](Sources, variant);
}
template Loop mix_loop<0>(const LoopVariant&);
template Loop mix_loop<1>(const LoopVariant&);
template Loop mix_loop<2>(const LoopVariant&);

Loop scale_loop(const LoopVariant& variant) {
  return store_loop(Formula::scale, variant);
}

Loop add_loop(const LoopVariant& variant) {
  return store_loop(Formula::add, variant);
}

Loop triad_loop(const LoopVariant& variant) {
  return store_loop(Formula::triad, variant);
}

}  // namespace cubeprobe
#endif
