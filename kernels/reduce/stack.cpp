// Folds a stack of narrow matrices, or of short rows, in four streams at once. One stream alone
// doesn't keep memory busy, and four results in registers share the loops' overhead and hide the
// arithmetic's latency.
// clang-format off
#include "kernels/highway.hpp"
#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/stack.cpp"
#endif
#include <hwy/foreach_target.h>
#include "kernels/reduce/algebra-inl.hpp"
// clang-format on

CUBEPROBE_BEFORE_LOOPS();
namespace cubeprobe::HWY_NAMESPACE {
namespace {

// Asks for the lines that each stream will use after the `bytes` at `data`.
HWY_NOINLINE void prefetch_streams(Prefetch hint, const void* data, std::size_t bytes,
                                   std::size_t bytes_apart) {
  for (std::size_t stream = 0; stream < stack_streams; ++stream) {
    prefetch_lines(hint, data, bytes, stream * bytes_apart + prefetch_distance(hint) / 2);
  }
}

template <typename A>
struct Stacked {
  using In = A::In;
  using V = A::V;
  using VI = A::VI;
  static constexpr bool minds_nans = A::floating && A::picking;

  // As A::absorb, in fewer instructions, but wrong if there is a NaN.
  HWY_INLINE static void take(V& value, VI& index, V later, VI position) {
    if constexpr (A::indexed) {
      const auto wins = A::least_wins ? hn::Lt(later, value) : hn::Gt(later, value);
      index = hn::IfThenElse(hn::RebindMask(typename A::DI(), wins), position, index);
    }
    value = A::combine(value, later);
  }

  // Folds `count` vectors, `stride` elements apart, in each stream, and gives each stream's result
  // to `use`. The elements are also added to `sum`, which shows whether there might be a NaN.
  template <typename Use>
  HWY_INLINE static void fold(const In* data, std::size_t apart, std::size_t stride,
                              std::size_t count, VI position, VI advance, V& sum, const Use& use) {
    V value0 = A::load(data);
    V value1 = A::load(data + apart);
    V value2 = A::load(data + 2 * apart);
    V value3 = A::load(data + 3 * apart);
    VI index0 = position;
    VI index1 = position;
    VI index2 = position;
    VI index3 = position;
    if (minds_nans) sum = hn::Add(sum, hn::Add(hn::Add(value0, value1), hn::Add(value2, value3)));
    while (--count > 0) {
      data += stride;
      position = hn::Add(position, advance);
      const V later0 = A::load(data);
      const V later1 = A::load(data + apart);
      take(value0, index0, later0, position);
      take(value1, index1, later1, position);
      const V pair = hn::Add(later0, later1);
      const V later2 = A::load(data + 2 * apart);
      const V later3 = A::load(data + 3 * apart);
      take(value2, index2, later2, position);
      take(value3, index3, later3, position);
      if (minds_nans) sum = hn::Add(sum, hn::Add(pair, hn::Add(later2, later3)));
    }
    use(0, value0, index0);
    use(1, value1, index1);
    use(2, value2, index2);
    use(3, value3, index3);
  }

  HWY_INLINE static void prefetch(const Stack& stack, const In* data, std::size_t elements) {
    if (HWY_LIKELY(stack.prefetch == Prefetch::off)) return;
    prefetch_streams(stack.prefetch, data, elements * sizeof(In), stack.apart * sizeof(In));
  }

  // Each matrix is one contiguous run of at least a vector, and the lanes lie along it. The last
  // vector ends with the run, and so may overlap the one before.
  HWY_INLINE static void fold_along(const Stack& stack, const In* data, V& sum) {
    const typename A::D d;
    const std::size_t lanes = hn::Lanes(d);
    const std::size_t last = stack.rows - lanes;
    const VI first_positions = hn::Iota(typename A::DI(), 0);
    const VI last_positions = hn::Add(first_positions, A::position(last));
    const auto seen = hn::FirstN(d, lanes - stack.rows % lanes);
    for (std::size_t at = 0; at < stack.matrices; ++at, data += stack.matrix_stride) {
      prefetch(stack, data, stack.rows);
      fold(data, stack.apart, lanes, stack.rows / lanes, first_positions, A::position(lanes), sum,
           [&](std::size_t stream, V value, VI index) HWY_ATTR CUBEPROBE_INLINE_LAMBDA {
             if (stack.rows % lanes != 0) {
               const V later = A::load(data + stream * stack.apart + last);
               if (minds_nans) sum = hn::Add(sum, later);
               take(value, index, A::picking ? later : hn::IfThenElse(seen, A::identity(), later),
                    last_positions);
             }
             A::results_of(stack).put_one(stream * stack_results + at, value, index);
           });
    }
  }

  // Each matrix has one band and at most a vector of columns. The spare lanes run on into the next
  // matrices, so where those are small enough, one fold gives the results of several.
  HWY_INLINE static void fold_small(const Stack& stack, const In* data, V& sum) {
    const typename A::D d;
    const typename A::DI di;
    const std::size_t together = std::min(1 + (hn::Lanes(d) - stack.columns) / stack.matrix_stride,
                                          hn::Lanes(d) / stack.columns);
    std::array<typename A::Index, fold_padding> wanted{};
    for (std::size_t at = 0; at < together * stack.columns; ++at) {
      wanted[at] =
          static_cast<A::Index>(at / stack.columns * stack.matrix_stride + at % stack.columns);
    }
    const auto order = hn::SetTableIndices(d, wanted.data());
    const std::size_t end = stack.matrices * stack.columns;
    for (std::size_t at = 0; at < end; at += together * stack.columns) {
      prefetch(stack, data, stack.rows * stack.row_stride);
      fold(data, stack.apart, stack.row_stride, stack.rows, A::position(0), A::position(1), sum,
           [&](std::size_t stream, V value, VI index) HWY_ATTR CUBEPROBE_INLINE_LAMBDA {
             V wanted_part = A::indexed ? hn::BitCast(d, index) : value;
             if (together > 1) wanted_part = hn::TableLookupLanes(wanted_part, order);
             const auto results = A::results_of(stack).from(stream * stack_results + at);
             if constexpr (A::indexed) {
               hn::StoreU(hn::BitCast(di, wanted_part), di, results.indices);
             } else {
               hn::StoreU(wanted_part, d, results.values);
             }
           });
      data += together * stack.matrix_stride;
    }
  }

  // Each lane is another column. A band of rows is folded by itself and then joined to the running
  // results. Spare lanes spill into the results of the next matrix, which has not been begun.
  HWY_INLINE static void fold_down(const Stack& stack, const In* data, V& sum) {
    const std::size_t lanes = hn::Lanes(typename A::D());
    const std::size_t depth = band_depth(stack.columns * sizeof(In));
    const auto running = A::results_of(stack).from(stack_streams * stack_results);
    for (std::size_t matrix = 0; matrix < stack.matrices; ++matrix, data += stack.matrix_stride) {
      for (std::size_t first = 0; first < stack.rows; first += depth) {
        const In* const band = data + first * stack.row_stride;
        const std::size_t count = std::min(depth, stack.rows - first);
        const auto results = first + count < stack.rows
                                 ? running
                                 : A::results_of(stack).from(matrix * stack.columns);
        prefetch(stack, band, count * stack.columns);
        for (std::size_t at = 0; at < stack.columns; at += lanes) {
          fold(band + at, stack.apart, stack.row_stride, count, A::position(first), A::position(1),
               sum, [&](std::size_t stream, V later, VI position) HWY_ATTR CUBEPROBE_INLINE_LAMBDA {
                 V value = later;
                 VI index = position;
                 if (first > 0) {
                   running.get(stream * stack_results + at, value, index);
                   take(value, index, later, position);
                 }
                 results.put(stream * stack_results + at, value, index);
               });
        }
      }
    }
  }

  static bool run(const Stack& given) {
    // Work on a copy, or the compiler must assume that any store may change the stack.
    const Stack stack = given;  // NOLINT(performance-unnecessary-copy-initialization)
    const typename A::D d;
    const In* const data = reinterpret_cast<const In*>(stack.data);
    V sum = hn::Zero(d);
    if (stack.columns == 1 && stack.row_stride == 1 && stack.rows >= hn::Lanes(d)) {
      fold_along(stack, data, sum);
    } else if (!stack.partial && stack.columns <= hn::Lanes(d) &&
               stack.rows <= band_depth(stack.columns * sizeof(In))) {
      fold_small(stack, data, sum);
    } else {
      fold_down(stack, data, sum);
    }
    return hn::AllTrue(d, hn::Eq(sum, sum));
  }
};

StackFold select_stack(ReduceOp op, ElementType type) {
  return fold_of<Stacked>(op, type);
}

}  // namespace
}  // namespace cubeprobe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cubeprobe {

HWY_EXPORT(select_stack);

StackFold stack_fold(ReduceOp op, ElementType type, const Isa& isa) {
  return HWY_DISPATCH_TABLE(select_stack)[dispatch_index(isa)](op, type);
}

}  // namespace cubeprobe
#endif
