// Parallel vectorization: the lanes lie along a row.
// clang-format off
#include "kernels/highway.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/rows.cpp"
#include <hwy/foreach_target.h>
#include "kernels/reduce/algebra-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

template <typename A>
struct Rows {
  using In = A::In;
  using V = A::V;
  using VI = A::VI;

  // These two take the row's whole groups of four vectors, and say where they got to.

  // Into four totals, which hide the latency of combining.
  HWY_INLINE static std::size_t combine_groups(const Block& block, const In* row, V& value,
                                               VI& unused) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    V value1 = value;
    V value2 = value;
    V value3 = value;
    std::size_t at = 0;
    for (; at + 4 * lanes <= block.columns; at += 4 * lanes) {
      A::prefetch(block.prefetch, row + at, 4, prefetch_distance(block.prefetch));
      A::absorb(value, unused, A::load(row + at), unused);
      A::absorb(value1, unused, A::load(row + at + lanes), unused);
      A::absorb(value2, unused, A::load(row + at + 2 * lanes), unused);
      A::absorb(value3, unused, A::load(row + at + 3 * lanes), unused);
    }
    A::absorb(value, unused, value1, unused);
    A::absorb(value2, unused, value3, unused);
    A::absorb(value, unused, value2, unused);
    return at;
  }

  // Minding NaNs and indices at every element would keep too few loads in flight. This finds the
  // first group with the extreme, and looks closely only at that. It gives up if a sum of the
  // elements shows that there might be a NaN.
  HWY_INLINE static std::size_t search_groups(const Block& block, const In* row, V& value,
                                              VI& index) {
    const typename A::D d;
    const typename A::DI di;
    const std::size_t lanes = hn::Lanes(d);
    V best = A::identity();
    V sum = hn::Zero(d);
    VI best_at = hn::Zero(di);
    VI position = hn::Zero(di);
    std::size_t at = 0;
    for (; at + 4 * lanes <= block.columns; at += 4 * lanes) {
      A::prefetch(block.prefetch, row + at, 4, prefetch_distance(block.prefetch));
      const V first = A::load(row + at);
      const V second = A::load(row + at + lanes);
      const V third = A::load(row + at + 2 * lanes);
      const V fourth = A::load(row + at + 3 * lanes);
      const V next =
          A::extreme(best, A::extreme(A::extreme(first, second), A::extreme(third, fourth)));
      if (A::floating) sum = hn::Add(sum, hn::Add(hn::Add(first, second), hn::Add(third, fourth)));
      best_at = hn::IfThenElse(hn::RebindMask(di, hn::Eq(next, best)), best_at, position);
      best = next;
      position = hn::Add(position, A::position(4 * lanes));
    }
    if (!hn::AllTrue(d, hn::Eq(sum, sum))) return 0;
    if constexpr (A::indexed) {
      const auto holders =
          hn::Eq(best, A::least_wins ? hn::MinOfLanes(d, best) : hn::MaxOfLanes(d, best));
      const auto group = static_cast<std::size_t>(hn::GetLane(
          hn::MinOfLanes(di, hn::IfThenElse(hn::RebindMask(di, holders), best_at, position))));
      for (std::size_t each = group; each < group + 4 * lanes; each += lanes) {
        A::absorb(value, index, A::load(row + each), hn::Add(hn::Iota(di, 0), A::position(each)));
      }
    } else {
      value = best;
    }
    return at;
  }

  // Into one vector. A lane that never beats the identity keeps a position no lower than its first.
  HWY_INLINE static void fold_row(const Block& block, const In* row, V& value, VI& index) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    const VI first = hn::Iota(typename A::DI(), 0);
    value = A::identity();
    index = first;
    std::size_t at = 0;
    if (block.columns >= (A::indexed ? 32 : 8) * lanes) {
      if constexpr (A::picking) {
        at = search_groups(block, row, value, index);
      } else {
        at = combine_groups(block, row, value, index);
      }
    } else if (block.columns >= lanes) {
      A::prefetch(block.prefetch, row, 1, prefetch_distance(block.prefetch));
      value = A::load(row);
      at = lanes;
    }
    for (; at + lanes <= block.columns; at += lanes) {
      A::prefetch(block.prefetch, row + at, 1, prefetch_distance(block.prefetch));
      A::absorb(value, index, A::load(row + at), hn::Add(first, A::position(at)));
    }
    if (at < block.columns) {
      A::prefetch(block.prefetch, row + at, 1, prefetch_distance(block.prefetch));
      A::absorb(value, index, A::load_first(row + at, block.columns - at, block.limit),
                hn::Add(first, A::position(at)));
    }
  }

  // Joins the neighbouring lanes of two vectors into one, the low's results before the high's.
  HWY_INLINE static void fold_pair(V& value, VI& index, [[maybe_unused]] V high,
                                   [[maybe_unused]] VI high_index) {
#if HWY_TARGET != HWY_SCALAR
    const typename A::D d;
    const typename A::DI di;
    const V odd = hn::ConcatOdd(d, high, value);
    const VI odd_index = hn::ConcatOdd(di, high_index, index);
    value = hn::ConcatEven(d, high, value);
    index = hn::ConcatEven(di, high_index, index);
    A::join(value, index, odd, odd_index);
#endif
  }

  // Halves the lanes of each of `Count` rows as often as it takes to fit them all in one vector. So
  // a row costs one join, and not one for each halving.
  template <std::size_t Count>
  HWY_INLINE static void fold_lanes(const A::Results& rows, std::size_t first, V& value,
                                    VI& index) {
    if constexpr (Count == 1) {
      rows.get(first * hn::Lanes(typename A::D()), value, index);
    } else {
      fold_lanes<Count / 2>(rows, first, value, index);
      if (Count > hn::Lanes(typename A::D())) return;
      V high;
      VI high_index;
      fold_lanes<Count / 2>(rows, first + Count / 2, high, high_index);
      fold_pair(value, index, high, high_index);
    }
  }

  static void run(const Block& given) {
    // A copy, or each store might have changed the block for all the compiler knows.
    const Block block = given;  // NOLINT(performance-unnecessary-copy-initialization)
    const std::size_t lanes = hn::Lanes(typename A::D());
    alignas(64) std::array<typename A::Lane, fold_padding * fold_padding> values;
    alignas(64) std::array<typename A::Index, fold_padding * fold_padding> indices;
    const typename A::Results rows{values.data(), indices.data()};
    const In* const data = reinterpret_cast<const In*>(block.data);
    for (std::size_t first = 0; first < block.rows; first += lanes) {
      const std::size_t count = std::min(lanes, block.rows - first);
      V value;
      VI index;
      if (block.columns == lanes) {
        // The loop below would spend longer deciding what to do with such a row than doing it.
        for (std::size_t row = 0; row < count; ++row) {
          const In* const from = data + (first + row) * block.row_stride;
          A::prefetch(block.prefetch, from, 1, prefetch_distance(block.prefetch));
          rows.put(row * lanes, A::load(from), hn::Iota(typename A::DI(), 0));
        }
      } else {
        for (std::size_t row = 0; row < count; ++row) {
          fold_row(block, data + (first + row) * block.row_stride, value, index);
          rows.put(row * lanes, value, index);
        }
      }
      for (std::size_t row = count; row < lanes; ++row)
        rows.put(row * lanes, A::identity(), A::position(0));
      fold_lanes<hn::MaxLanes(typename A::D())>(rows, 0, value, index);
      A::results_of(block).put(first, value, index);
    }
  }
};

Fold select_rows(ReduceOp op, ElementType type) {
  return fold_of<Rows>(op, type);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_rows);

Fold row_fold(ReduceOp op, ElementType type, const Isa& isa) {
  return HWY_DISPATCH_TABLE(select_rows)[dispatch_index(isa)](op, type);
}

}  // namespace cubeprobe
#endif
