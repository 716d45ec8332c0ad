// clang-format off
#define CUBEPROBE_NARROW_TARGETS
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/compute/chains.cpp"
#endif
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#include "kernels/compute/chains.hpp"

#include <utility>

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Vectors are capped at 64 bytes, so that the sum of all their lanes stays exact.
template <typename T>
using Register = hn::CappedTag<T, 64 / sizeof(T)>;

// Each step type below gives its accumulator type, its two factor types and its instruction.

template <typename T>
struct Fused {
  using D = Register<T>;
  using DA = D;
  using DB = D;
  static constexpr std::size_t products = 1;
  static constexpr bool native = true;

  HWY_INLINE static hn::Vec<D> step(hn::Vec<D> sum, hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> one) {
    // Without FMA the compiler would hoist a * b out of the loop, so multiply the sum instead.
    return HWY_NATIVE_FMA != 0 ? hn::MulAdd(a, b, sum) : hn::MulAdd(sum, one, hn::Mul(a, b));
  }
};

#if defined(CUBEPROBE_NARROW_ARITHMETIC) && HWY_TARGET != HWY_SCALAR
struct PairDot {
  using D = Register<float>;
  using DA = hn::Repartition<hwy::bfloat16_t, D>;
  using DB = DA;
  static constexpr std::size_t products = 2;
  static constexpr bool native = HWY_NATIVE_DOT_BF16 != 0;

  HWY_INLINE static hn::Vec<D> step(hn::Vec<D> sum, hn::Vec<DA> a, hn::Vec<DB> b,
                                    hn::Vec<D> /*one*/) {
    auto rest = hn::Zero(D());  // The native instruction doesn't use this accumulator.
    sum = hn::ReorderWidenMulAccumulate(D(), a, b, sum, rest);
    return hn::RearrangeToOddPlusEven(sum, rest);
  }
};

// x86's 8-bit dot product takes one unsigned factor; Arm's takes two signed ones.
struct QuadDot {
  using D = Register<std::int32_t>;
  using DA = hn::Repartition<std::conditional_t<HWY_ARCH_X86 != 0, std::uint8_t, std::int8_t>, D>;
  using DB = hn::Repartition<std::int8_t, D>;
  static constexpr std::size_t products = 4;
  static constexpr bool native = HWY_ARCH_X86 != 0
                                     ? HWY_TARGET <= HWY_AVX3_DL
                                     : (HWY_TARGET & (HWY_ALL_SVE | HWY_NEON_BF16)) != 0;

  HWY_INLINE static hn::Vec<D> step(hn::Vec<D> sum, hn::Vec<DA> a, hn::Vec<DB> b,
                                    hn::Vec<D> /*one*/) {
    return hn::SumOfMulQuadAccumulate(D(), a, b, sum);
  }
};
#endif

template <typename D>
HWY_INLINE hn::Vec<D> all(D d, int number) {
#ifdef CUBEPROBE_NARROW_ARITHMETIC
  return hn::Set(d, hwy::ConvertScalarTo<hn::TFromD<D>>(number));
#else
  return hn::Set(d, static_cast<hn::TFromD<D>>(number));
#endif
}

// Widens 16-bit lanes to f32, which can hold the sum of all the chains.
template <typename D>
HWY_INLINE auto widened(D /*d*/, hn::Vec<D> sum) {
#ifdef CUBEPROBE_NARROW_ARITHMETIC
  if constexpr (sizeof(hn::TFromD<D>) == 2) {
    const hn::Repartition<float, D> wide;
    return hn::Add(hn::PromoteLowerTo(wide, sum), hn::PromoteUpperTo(wide, sum));
  } else
#endif
  {
    return sum;
  }
}

// The accumulators are parameters, because SVE's vectors can't be put in an array.
template <typename Step, typename V, typename... Rest>
HWY_INLINE double run_from(const ChainOperands& operands, V first, Rest... rest) {
  const typename Step::D d;
  const auto a = all(typename Step::DA(), operands.a);
  const auto b = all(typename Step::DB(), operands.b);
  const auto one = all(d, operands.one);
  for (std::uint64_t left = operands.steps; left > 0; --left) {
    first = Step::step(first, a, b, one);
    ((rest = Step::step(rest, a, b, one)), ...);
  }
  auto total = widened(d, first);
  ((total = hn::Add(total, widened(d, rest))), ...);
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<decltype(total)>(), total));
}

template <typename Step, int... Chain>
double run_chains(const ChainOperands& operands) {
  const typename Step::D d;
  return run_from<Step>(operands, hn::Add(hn::Iota(d, 0), all(d, operands.start + Chain))...);
}

template <typename Step, int... Chain>
Chains chains_of(std::integer_sequence<int, Chain...> /*chains*/) {
  return {isa_of(HWY_TARGET), run_chains<Step, Chain...>,
          sizeof...(Chain),   hn::Lanes(typename Step::D()),
          Step::products,     Step::native};
}

// The chains must cover FMA pipes times latency: 8 to 10 on x86, and 16 or 18 on some Arm cores.
// Before AVX-512, x86 has only 16 registers.
template <typename Step>
std::vector<Chains> loops_of() {
  std::vector<Chains> loops;
  if constexpr (HWY_ARCH_X86 == 0 || HWY_TARGET <= HWY_AVX3) {
    loops.push_back(chains_of<Step>(std::make_integer_sequence<int, 24>()));
  }
  loops.push_back(chains_of<Step>(std::make_integer_sequence<int, 12>()));
  return loops;
}

std::vector<Chains> select_chains(ElementType type) {
  if (type == ElementType::f32) return loops_of<Fused<float>>();
  if (type == ElementType::f64) return loops_of<Fused<double>>();
#if defined(CUBEPROBE_NARROW_ARITHMETIC) && HWY_TARGET != HWY_SCALAR
#if HWY_HAVE_FLOAT16
  if (type == ElementType::f16) return loops_of<Fused<hwy::float16_t>>();
#endif
  if (type == ElementType::bf16) return loops_of<PairDot>();
  if (type == ElementType::i8) return loops_of<QuadDot>();
#endif
  return {};
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_chains);

std::vector<Chains> chains_for(ElementType type) {
  std::vector<Chains> found;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const auto loops = HWY_DISPATCH_TABLE(select_chains)[dispatch_index(isa_of(target))](type);
    found.insert(found.end(), loops.begin(), loops.end());
  }
  return found;
}

}  // namespace cubeprobe
#endif
