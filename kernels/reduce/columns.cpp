// Perpendicular vectorization: each lane is another column. This is made for wide matrices.
// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/columns.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/reduce/algebra-inl.hpp"
// clang-format on

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// A band of a few rows is swept from left to right, so memory sees that many long streams. The
// running results are too wide for L1, and fetching a line of them costs a core as much as one from
// memory: a deeper band does that less often, but has more streams than the prefetchers follow.
template <typename A>
struct Columns {
  using In = A::In;
  using V = A::V;
  using VI = A::VI;

  struct Band {
    std::size_t first;
    std::size_t depth;
    std::size_t lead;        // How many elements ahead each row is prefetched.
    bool leads_by_a_matrix;  // The lead is a whole matrix, so it needs no wrapping.
  };

  // Folds one vector of columns, or the partial one that ends a row. `Depth` 0 means any depth.
  template <std::size_t Depth, bool Whole = true>
  HWY_INLINE static void fold_vector(const Block& block, const Band& band, std::size_t at) {
    const std::size_t depth = Depth == 0 ? band.depth : Depth;
    const In* const data =
        reinterpret_cast<const In*>(block.data) + band.first * block.row_stride + at;
    if (block.prefetch != Prefetch::off && at * sizeof(In) % 64 == 0) {
      // Near the end of a row, what comes next is the next band, or else the rows' next block.
      const bool goes_along = band.first + depth == block.rows && block.columns < block.row_stride;
      const bool wraps = !band.leads_by_a_matrix && !goes_along && at + band.lead >= block.columns;
      const std::size_t ahead = band.lead + (wraps ? depth * block.row_stride - block.columns : 0);
      for (std::size_t row = 0; row < depth; ++row) {
        A::prefetch(block.prefetch, data + row * block.row_stride, 1, ahead * sizeof(In));
      }
    }
    const auto results = A::results_of(block);
    V value = band.first == 0 ? A::identity() : hn::LoadU(typename A::D(), results.values + at);
    if constexpr (A::floating && A::picking && Whole) {
      if (settled_quickly(block, {band.first, depth}, data, at, value)) return;
    }
    VI row_in_band = hn::Set(typename A::DI(), -1);
    for (std::size_t row = 0; row < depth; ++row) {
      const In* const from = data + row * block.row_stride;
      const V later = Whole ? A::load(from) : A::load_first(from, block.columns - at, block.limit);
      A::absorb(value, row_in_band, later, A::position(row));
    }
    if constexpr (A::indexed) {
      store_winners(results, band, at, value, row_in_band);
    } else {
      results.put(at, value, row_in_band);
    }
  }

  // A fast path, since checking each element for NaN doubles the instructions, in a long chain. A
  // plain min or max will do unless a sum of the same elements shows that there might be a NaN.
  HWY_INLINE static bool settled_quickly(const Block& block, const Band& band, const In* data,
                                         std::size_t at, V value) {
    const typename A::D d;
    // Among the first rows, some column nearly always has a new winner.
    if (A::indexed && band.first < 32) return false;
    V extreme = value;
    V sum = A::load(data);
    for (std::size_t row = 0; row < band.depth; ++row) {
      const V later = A::load(data + row * block.row_stride);
      extreme = A::extreme(extreme, later);
      sum = hn::Add(sum, row == 0 ? value : later);
    }
    const auto sound = hn::Eq(sum, sum);
    if constexpr (A::indexed) return hn::AllTrue(d, hn::And(sound, hn::Eq(extreme, value)));
    hn::StoreU(extreme, d, A::results_of(block).values + at);
    return hn::AllTrue(d, sound);
  }

  // After the first bands few rows have a new winner, and the indices needn't be fetched.
  HWY_INLINE static void store_winners(const A::Results& results, const Band& band, std::size_t at,
                                       V value, VI row_in_band) {
    const typename A::DI di;
    const auto unchanged = hn::Lt(row_in_band, hn::Zero(di));
    if (band.first > 0 && hn::AllTrue(di, unchanged)) return;
    const VI before = band.first == 0 ? hn::Zero(di) : hn::LoadU(di, results.indices + at);
    results.put(at, value,
                hn::IfThenElse(unchanged, before, hn::Add(row_in_band, A::position(band.first))));
  }

  // Folds a band's whole vectors, and returns the first column that is left. With a fixed `Depth`
  // each row has a load instruction of its own, whose stride the core's prefetcher learns.
  template <std::size_t Depth>
  HWY_INLINE static std::size_t sweep(const Block& block, const Band& band) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    std::size_t at = 0;
    for (; at + lanes <= block.columns; at += lanes) fold_vector<Depth>(block, band, at);
    return at;
  }

  HWY_INLINE static std::size_t sweep_whole_vectors(const Block& block, const Band& band) {
#if !CUBEPROBE_FALLBACK_TARGET
    if (band.depth == 4) return sweep<4>(block, band);
    if (band.depth == 8) return sweep<8>(block, band);
#endif
    return sweep<0>(block, band);
  }

  static void run(const Block& given) {
    // Work on a copy, or the compiler must assume that any store may change the block.
    const Block block = given;  // NOLINT(performance-unnecessary-copy-initialization)
    // Short rows make a deeper band, of about the prefetch distance.
    const std::size_t distance = prefetch_distance(block.prefetch) / sizeof(In);
    const std::size_t depth = std::max<std::size_t>(block.streams, distance / block.columns);
    // A band's rows may all map to one L1 set, which then has little room for prefetched lines.
    const std::size_t each_row = distance / (block.prefetch == Prefetch::l2 ? 2 : depth);
    // The rows of a small matrix end before the prefetchers have caught up. The next one fits in
    // L2.
    const std::size_t matrix = block.rows * block.row_stride;
    const bool leads_by_a_matrix = block.prefetch == Prefetch::l2 && block.rows < depth + 4 &&
                                   matrix * sizeof(In) <= 128 * kib;
    const std::size_t lead =
        leads_by_a_matrix ? matrix : std::min(round_up(each_row, 64 / sizeof(In)), block.columns);
    for (std::size_t first = 0; first < block.rows;) {
      // The last few rows aren't worth another pass over the running results.
      const std::size_t left = block.rows - first;
      const Band band{first, left < depth + 4 ? left : depth, lead, leads_by_a_matrix};
      first += band.depth;
      const std::size_t at = sweep_whole_vectors(block, band);
      if (at < block.columns) fold_vector<0, false>(block, band, at);
    }
  }
};

Fold select_columns(ReduceOp op, ElementType type) {
  return fold_of<Columns>(op, type);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_columns);

Fold column_fold(ReduceOp op, ElementType type, const Isa& isa) {
  return HWY_DISPATCH_TABLE(select_columns)[dispatch_index(isa)](op, type);
}

}  // namespace cubeprobe
#endif
