// Highway's set-up, and all that differs between its versions 1.0.3 and 1.4. Kernel sources include
// this before any other Highway header.
#pragma once

// These targets add no instruction that a kernel here uses, so each would only repeat another.
// The bits below AVX3 are its extensions, of which each version of Highway names more. They have
// the narrow multiplications, for the one source that asks.
#include <hwy/base.h>
#ifdef CUBEPROBE_NARROW_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE2 | HWY_SVE2_128 | HWY_SVE_256)
#elif defined(CUBEPROBE_STREAMING_TARGETS) && defined(HWY_MINOR)
// The streaming loops use nothing of SSE4, and so run SSE2's code. Older versions have no SSE2.
#define HWY_DISABLED_TARGETS \
  ((HWY_AVX3 - 1) | HWY_SSE4 | HWY_SSSE3 | HWY_SVE2 | HWY_SVE2_128 | HWY_SVE_256)
#else
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSSE3 | HWY_SVE2 | HWY_SVE2_128 | HWY_SVE_256)
#endif

#include <hwy/cache_control.h>
#include <hwy/targets.h>

#include "kernels/isa.hpp"

// Whether Highway has arithmetic on f16 and dot products of bf16 and i8, and says which are native.
#if defined(HWY_MINOR) && HWY_MAJOR * 100 + HWY_MINOR >= 103
#define CUBEPROBE_NARROW_ARITHMETIC
#endif

// For a lambda that takes vectors, which must stay in registers.
#define CUBEPROBE_INLINE_LAMBDA __attribute__((always_inline))

namespace cubeprobe {

// Where HWY_DISPATCH_TABLE keeps the function for `isa`. Highway's own dispatch knows only one
// target for the whole process, and variants of several are raced against each other.
HWY_INLINE std::size_t dispatch_index(const Isa& isa) {
  hwy::ChosenTarget chosen;
  chosen.Update(-isa.target);  // Its bit and those of all lesser targets, in case it is disabled.
  return chosen.GetIndex();
}

// Highway's Stream is an ordinary store on NEON and on the portable targets.
constexpr bool streams_past_cache(std::int64_t target) {
  return target != HWY_SCALAR && target != HWY_EMU128 && (HWY_ARCH_X86 != 0 || target == HWY_SVE);
}

}  // namespace cubeprobe
