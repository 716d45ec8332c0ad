// Highway's set-up, and all that differs between its versions 1.0.3 and 1.4. Kernel sources include
// this before any other Highway header.
//
// Highway includes HWY_TARGET_INCLUDE again for each SIMD target. A source names itself there,
// unless it is part of a unit (cmake/units.cmake) that has already done so.
#pragma once

#include <hwy/base.h>

// Targets that would repeat another's loops with nearly the same instructions. A CPU with SSE4 runs
// the code for SSE2, unless Highway is too old to have that target.
#ifdef HWY_MINOR
#define CUBEPROBE_REPEATED_TARGETS (HWY_SSE4 | HWY_SSSE3 | HWY_SVE2 | HWY_SVE2_128 | HWY_SVE_256)
#else
#define CUBEPROBE_REPEATED_TARGETS (HWY_SSSE3 | HWY_SVE2 | HWY_SVE2_128 | HWY_SVE_256)
#endif

// The bits below AVX3 are AVX-512's extensions. Only the compute peaks use their multiplications of
// f16, bf16 and i8, and ask for them by defining CUBEPROBE_NARROW_TARGETS.
#ifdef CUBEPROBE_NARROW_TARGETS
#define HWY_DISABLED_TARGETS CUBEPROBE_REPEATED_TARGETS
#else
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | CUBEPROBE_REPEATED_TARGETS)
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
  // Negating the bit also allows every weaker target, in case this one wasn't compiled.
  chosen.Update(-isa.target);
  return chosen.GetIndex();
}

// Highway's Stream is an ordinary store on NEON and on the portable targets.
constexpr bool streams_past_cache(std::int64_t target) {
  return target != HWY_SCALAR && target != HWY_EMU128 && (HWY_ARCH_X86 != 0 || target == HWY_SVE);
}

}  // namespace cubeprobe
