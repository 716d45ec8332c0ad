// Parallel vectorization: the lanes lie along a row. This is made for long rows.
// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/rows.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/reduce/algebra-inl.hpp"
// clang-format on

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

template <typename A>
struct Rows {
  using In = A::In;
  using V = A::V;
  using VI = A::VI;

  // Folds in four vectors. A sum or product keeps two totals, to hide its latency. For an op that
  // picks, tracking NaNs and indices at every element would keep too few loads in flight. So `lead`
  // is the extreme, `lead_at` the first group to have it, and `other` a sum of the elements, which
  // shows whether there might be a NaN.
  HWY_INLINE static void take_group(const Block& block, const In* group, VI position, V& lead,
                                    V& other, VI& lead_at) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    A::prefetch(block.prefetch, group, 4, prefetch_distance(block.prefetch));
    const V first = A::load(group);
    const V second = A::load(group + lanes);
    const V third = A::load(group + 2 * lanes);
    const V fourth = A::load(group + 3 * lanes);
    if constexpr (A::picking) {
      const V next =
          A::extreme(lead, A::extreme(A::extreme(first, second), A::extreme(third, fourth)));
      if (A::floating) {
        other = hn::Add(other, hn::Add(hn::Add(first, second), hn::Add(third, fourth)));
      }
      lead_at =
          hn::IfThenElse(hn::RebindMask(typename A::DI(), hn::Eq(next, lead)), lead_at, position);
      lead = next;
    } else {
      V early = first;
      V late = third;
      A::absorb(early, lead_at, second, position);
      A::absorb(late, lead_at, fourth, position);
      A::absorb(lead, lead_at, early, position);
      A::absorb(other, lead_at, late, position);
    }
  }

  // Turns take_group's running state into a result. False if the groups might hold a NaN.
  HWY_INLINE static bool close_groups(const In* row, V lead, V other, VI lead_at, V& value,
                                      VI& index) {
    const typename A::D d;
    const typename A::DI di;
    if (A::picking && !hn::AllTrue(d, hn::Eq(other, other))) return false;
    if constexpr (A::indexed) {
      const auto group =
          static_cast<std::size_t>(A::first_of(hn::Eq(lead, A::combine_lanes(lead)), lead_at));
      for (std::size_t each = group; each < group + 4 * hn::Lanes(d); each += hn::Lanes(d)) {
        A::absorb(value, index, A::load(row + each), hn::Add(hn::Iota(di, 0), A::position(each)));
      }
    } else {
      value = lead;
      if constexpr (!A::picking) A::absorb(value, index, other, index);
    }
    return true;
  }

  // Folds from `at` on. A lane that never beats the identity keeps the index it came with.
  HWY_INLINE static void fold_rest(const Block& block, const In* row, std::size_t at, V& value,
                                   VI& index) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    const VI first = hn::Iota(typename A::DI(), 0);
    for (; at + lanes <= block.columns; at += lanes) {
      A::absorb(value, index, A::load(row + at), hn::Add(first, A::position(at)));
    }
    if (at < block.columns) {
      A::absorb(value, index, A::load_first(row + at, block.columns - at, block.limit),
                hn::Add(first, A::position(at)));
    }
  }

  HWY_INLINE static void put_row(const A::Results& results, std::size_t at, V value, VI index) {
    if constexpr (A::picking && A::floating) {
      if (const auto nans = hn::Not(hn::Eq(value, value)); !hn::AllFalse(typename A::D(), nans)) {
        results.values[at] = std::numeric_limits<typename A::Lane>::quiet_NaN();
        if constexpr (A::indexed) results.indices[at] = A::first_of(nans, index);
        return;
      }
    }
    results.put_one(at, value, index);
  }

  // Folds `row`, and unless `apart` is 0 also a twin that lies `apart` rows further on. On some
  // CPUs one stream can't keep memory busy.
  HWY_INLINE static void fold_row(const Block& block, const In* row, std::size_t apart,
                                  const A::Results& results) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    const In* const twin = row + apart * block.row_stride;
    V lead = A::identity();
    V other = A::picking ? hn::Zero(typename A::D()) : lead;
    VI position = A::position(0);
    VI lead_at = position;
    V twin_lead = lead;
    V twin_other = other;
    VI twin_lead_at = position;
    std::size_t at = 0;
    for (; at + 4 * lanes <= block.columns; at += 4 * lanes) {
      take_group(block, row + at, position, lead, other, lead_at);
      if (apart > 0) take_group(block, twin + at, position, twin_lead, twin_other, twin_lead_at);
      position = hn::Add(position, A::position(4 * lanes));
    }
    for (std::size_t slot = 0; slot <= apart; slot += std::max<std::size_t>(apart, 1)) {
      V value = A::identity();
      VI index = hn::Iota(typename A::DI(), 0);
      const bool closed = at > 0 && close_groups(row, lead, other, lead_at, value, index);
      fold_rest(block, row, closed ? at : 0, value, index);
      put_row(results, slot, value, index);
      row = twin;
      lead = twin_lead;
      other = twin_other;
      lead_at = twin_lead_at;
    }
  }

  static void run(const Block& given) {
    // Work on a copy, or the compiler must assume that any store may change the block.
    const Block block = given;  // NOLINT(performance-unnecessary-copy-initialization)
    const In* const data = reinterpret_cast<const In*>(block.data);
    const std::size_t apart = block.streams > 1 ? divide_up(block.rows, 2) : block.rows;
    for (std::size_t row = 0; row < apart; ++row) {
      fold_row(block, data + row * block.row_stride, row + apart < block.rows ? apart : 0,
               A::results_of(block).from(row));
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
