// Each reduction's arithmetic on vectors. Highway includes this once per target, hence the toggling
// guard.
#if defined(CUBEPROBE_ALGEBRA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CUBEPROBE_ALGEBRA_INL
#undef CUBEPROBE_ALGEBRA_INL
#else
#define CUBEPROBE_ALGEBRA_INL
#endif

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/reduce/fold.hpp"
#include "kernels/stream/walk-inl.hpp"
#include "lib/base/units.hpp"

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {

// On targets with no f16 conversion, Highway 1.0.3 turns infinities and NaNs into finite numbers.
template <typename D>
HWY_INLINE hn::Vec<D> load_f16(D d, const F16* data) {
  const hn::Rebind<std::uint16_t, D> halves;
  const auto* const bits = reinterpret_cast<const std::uint16_t*>(data);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), hn::LoadU(halves, bits)));
#else
  const hn::RebindToUnsigned<D> words;
  const auto half = hn::PromoteTo(words, hn::LoadU(halves, bits));
  const auto magnitude = hn::BitCast(d, hn::ShiftLeft<13>(hn::And(half, hn::Set(words, 0x7fff))));
  const auto number = hn::Mul(magnitude, hn::Set(d, 0x1p112F));  // The difference of the biases.
  const auto special = hn::IfThenElseZero(hn::Ge(number, hn::Set(d, 0x1p16F)),
                                          hn::Set(d, std::numeric_limits<float>::infinity()));
  const auto sign = hn::BitCast(d, hn::ShiftLeft<16>(hn::And(half, hn::Set(words, 0x8000))));
  return hn::Or(hn::Or(number, special), sign);
#endif
}

// Asks for the lines of the `bytes` that lie `ahead` bytes past `data`.
HWY_INLINE void prefetch_lines(Prefetch hint, const void* data, std::size_t bytes,
                               std::uintptr_t ahead) {
  for (std::size_t line = 0; line < bytes; line += 64) {
    const auto* address =
        std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(data) + ahead + line);
    hint == Prefetch::l1 ? __builtin_prefetch(address, 0, 3) : __builtin_prefetch(address, 0, 2);
  }
}

// A running result is a vector of values and one of indices. They are separate variables, because
// SVE's vectors can't be members. The compiler drops the indices of an op that gives none.
template <ReduceOp Op, typename Input>
struct Algebra {
  using In = Input;
  using Lane =
      std::tuple_element_t<static_cast<std::size_t>(accumulator_type(Op, element_type<In>())),
                           ElementTypes>;
  using D = hn::CappedTag<Lane, 64 / sizeof(Lane)>;
  using Index = hwy::MakeSigned<Lane>;
  using DI = hn::RebindToSigned<D>;
  using V = hn::Vec<D>;
  using VI = hn::Vec<DI>;

  static constexpr bool picking = picks(Op);
  static constexpr bool indexed = gives_index(Op);
  static constexpr bool least_wins = Op == ReduceOp::min || Op == ReduceOp::argmin;
  static constexpr bool floating = std::is_floating_point_v<Lane>;

  HWY_INLINE static V identity() {
    using Limits = std::numeric_limits<Lane>;
    if constexpr (!picks(Op)) {
      return hn::Set(D(), Op == ReduceOp::product ? 1 : 0);
    } else if constexpr (floating) {
      return hn::Set(D(), least_wins ? Limits::infinity() : -Limits::infinity());
    } else {
      return hn::Set(D(), least_wins ? Limits::max() : Limits::min());
    }
  }

  HWY_INLINE static V widened(const In* data) {
    if constexpr (std::is_same_v<In, Lane>) {
      return hn::LoadU(D(), data);
    } else if constexpr (std::is_same_v<In, F16>) {
      return load_f16(D(), data);
    } else if constexpr (std::is_same_v<In, Bf16>) {
      const auto halves =
          hn::LoadU(hn::Rebind<std::uint16_t, D>(), reinterpret_cast<const std::uint16_t*>(data));
      return hn::BitCast(D(), hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), halves)));
    } else {
      return hn::PromoteTo(D(), hn::LoadU(hn::Rebind<In, D>(), data));
    }
  }

  HWY_INLINE static V load(const In* data) {
    if constexpr (Op == ReduceOp::max_abs) {
      return hn::Abs(widened(data));
    } else {
      return widened(data);
    }
  }

  // Loads `count` elements, and fills the other lanes with the identity.
  HWY_INLINE static V load_first(const In* data, std::size_t count, const std::byte* limit) {
    const auto readable =
        static_cast<std::size_t>(limit - reinterpret_cast<const std::byte*>(data));
    const V loaded =
        HWY_LIKELY(readable >= hn::Lanes(D()) * sizeof(In)) ? load(data) : load_copy(data, count);
    return hn::IfThenElse(hn::FirstN(D(), count), loaded, identity());
  }

  HWY_NOINLINE static V load_copy(const In* data, std::size_t count) {
    std::array<In, 64 / sizeof(Lane)> copy{};
    std::copy_n(data, count, copy.begin());
    return load(copy.data());
  }

  // The minimum or maximum, valid only if neither operand is NaN.
  HWY_INLINE static V extreme(V a, V b) { return least_wins ? hn::Min(a, b) : hn::Max(a, b); }

  // The op itself, with the same limit.
  HWY_INLINE static V combine(V a, V b) {
    if constexpr (picking) {
      return extreme(a, b);
    } else if constexpr (adds(Op)) {
      return hn::Add(a, b);
    } else {
      return hn::Mul(a, b);
    }
  }

  // Combines all the lanes, and gives the result in each.
  HWY_INLINE static V combine_lanes(V value) {
    const D d;
    if constexpr (picking) {
      return least_wins ? hn::MinOfLanes(d, value) : hn::MaxOfLanes(d, value);
    } else if constexpr (adds(Op)) {
      return hn::SumOfLanes(d, value);
    } else {
      // Highway has no product of lanes.
      if constexpr (hn::MaxLanes(d) > 2) {
        if (hn::Lanes(d) > 2) value = hn::Mul(value, hn::Reverse2(d, value));
      }
      if constexpr (hn::MaxLanes(d) > 4) {
        if (hn::Lanes(d) > 4) value = hn::Mul(value, hn::Reverse4(d, value));
      }
      if constexpr (hn::MaxLanes(d) > 8) {
        if (hn::Lanes(d) > 8) value = hn::Mul(value, hn::Reverse8(d, value));
      }
      return hn::Lanes(d) > 1 ? hn::Mul(value, hn::Reverse(d, value)) : value;
    }
  }

  // The least of the indices in the lanes that `chosen` has.
  HWY_INLINE static Index first_of(hn::Mask<D> chosen, VI index) {
    const VI none = hn::Set(DI(), std::numeric_limits<Index>::max());
    return hn::GetLane(
        hn::MinOfLanes(DI(), hn::IfThenElse(hn::RebindMask(DI(), chosen), index, none)));
  }

  // Whether `a` is strictly better than `b`. A NaN beats everything but another NaN.
  HWY_INLINE static hn::Mask<D> beats(V a, V b) {
    if constexpr (floating) {
      return hn::AndNot(least_wins ? hn::Ge(a, b) : hn::Le(a, b), hn::Eq(b, b));
    } else {
      return least_wins ? hn::Lt(a, b) : hn::Gt(a, b);
    }
  }

  // Folds in elements whose positions come after all those so far.
  HWY_INLINE static void absorb(V& value, VI& index, V later, VI position) {
    if constexpr (picking && (floating || indexed)) {
      const auto wins = beats(later, value);
      value = hn::IfThenElse(wins, later, value);
      index = hn::IfThenElse(hn::RebindMask(DI(), wins), position, index);
    } else {
      value = combine(value, later);
    }
  }

  HWY_INLINE static VI position(std::size_t at) { return hn::Set(DI(), static_cast<Index>(at)); }

  struct Results {
    Lane* values;
    Index* indices;

    [[nodiscard]] HWY_INLINE Results from(std::size_t at) const {
      return {values + at, indices + at};
    }
    HWY_INLINE void get(std::size_t at, V& value, VI& index) const {
      value = hn::LoadU(D(), values + at);
      index = indexed ? hn::LoadU(DI(), indices + at) : hn::Zero(DI());
    }
    HWY_INLINE void put(std::size_t at, V value, VI index) const {
      hn::StoreU(value, D(), values + at);
      if constexpr (indexed) hn::StoreU(index, DI(), indices + at);
    }
    // Puts the one result of all the lanes. If the op picks, none may be NaN.
    HWY_INLINE void put_one(std::size_t at, V value, VI index) const {
      const V total = combine_lanes(value);
      values[at] = hn::GetLane(total);
      if constexpr (indexed) indices[at] = first_of(hn::Eq(value, total), index);
    }
  };

  template <typename Work>
  HWY_INLINE static Results results_of(const Work& block) {
    return {static_cast<Lane*>(block.values), static_cast<Index*>(block.indices)};
  }

  // Asks for the lines of `vectors` vectors that lie `bytes` past `data`.
  HWY_INLINE static void prefetch(Prefetch hint, const In* data, std::size_t vectors,
                                  std::uintptr_t bytes) {
    if (hint == Prefetch::off) return;
    prefetch_lines(hint, data, vectors * hn::Lanes(D()) * sizeof(In), bytes);
  }
};

template <template <typename> class Family, ReduceOp Op>
auto fold_of_type(ElementType type) {
  constexpr std::array folds{
      Family<Algebra<Op, float>>::run,        Family<Algebra<Op, double>>::run,
      Family<Algebra<Op, F16>>::run,          Family<Algebra<Op, Bf16>>::run,
      Family<Algebra<Op, std::int32_t>>::run, Family<Algebra<Op, std::int8_t>>::run};
  return folds.at(
      static_cast<std::size_t>(std::ranges::find(reducible_types, type) - reducible_types.begin()));
}

// The instance of Family<Algebra<Op, Input>>::run.
template <template <typename> class Family>
auto fold_of(ReduceOp op, ElementType type) {
  using enum ReduceOp;
  constexpr std::array by_op{fold_of_type<Family, sum>,    fold_of_type<Family, product>,
                             fold_of_type<Family, sum>,    fold_of_type<Family, min>,
                             fold_of_type<Family, max>,    fold_of_type<Family, max_abs>,
                             fold_of_type<Family, argmin>, fold_of_type<Family, argmax>};
  return by_op.at(static_cast<std::size_t>(op))(type);
}

}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
