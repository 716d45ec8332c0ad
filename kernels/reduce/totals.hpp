// Joins the results of blocks, in a wider type than they were folded in, and makes outputs of them.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "kernels/reduce/problem.hpp"

namespace cubeprobe {

// The wider type in which results of type `Lane` are joined.
template <typename Lane>
using Wide =
    std::conditional_t<std::is_integral_v<Lane>, std::int64_t,
                       std::conditional_t<std::is_same_v<Lane, float>, double, long double>>;

// One result for each of a tile's outputs. Only an op that gives an index uses the indices.
template <typename Value, typename Index>
struct Results {
  Value* values = nullptr;
  Index* indices = nullptr;

  [[nodiscard]] Results from(std::size_t first) const { return {values + first, indices + first}; }
};

template <typename Value>
using Totals = Results<Value, std::uint64_t>;

template <typename Value>
void clear(ReduceOp op, Totals<Value> totals, std::size_t count) {
  using NumericLimits = std::numeric_limits<Value>;
  const Value highest =
      NumericLimits::has_infinity ? NumericLimits::infinity() : NumericLimits::max();
  const bool least_wins = op == ReduceOp::min || op == ReduceOp::argmin;
  const Value loser = least_wins ? highest : -highest;
  std::fill_n(totals.values, count, picks(op) ? loser : static_cast<Value>(!adds(op)));
  if (gives_index(op)) std::fill_n(totals.indices, count, UINT64_MAX);
}

// Joins `other`, whose indices count from `base`, into `totals`. Blocks may come in any order.
template <typename Value, typename Other, typename Index>
void join(ReduceOp op, Totals<Value> totals, Results<Other, Index> other, std::uint64_t base,
          std::size_t count) {
  // Integers are combined as unsigned, so that overflow wraps.
  using Number = std::conditional_t<std::is_integral_v<Value>, std::uint64_t, Value>;
  const auto each = [&](auto combine) {
    for (std::size_t i = 0; i < count; ++i) {
      totals.values[i] = static_cast<Value>(
          combine(static_cast<Number>(totals.values[i]), static_cast<Number>(other.values[i])));
    }
  };
  if (adds(op)) return each(std::plus{});
  if (op == ReduceOp::product) return each(std::multiplies{});

  const bool least_wins = op == ReduceOp::min || op == ReduceOp::argmin;
  const auto beats = [&](Value one, Value rival) {
    return !std::isnan(rival) && (std::isnan(one) || (least_wins ? one < rival : one > rival));
  };
  for (std::size_t i = 0; i < count; ++i) {
    const Value value = other.values[i];
    if (!gives_index(op)) {
      if (beats(value, totals.values[i])) totals.values[i] = value;
    } else if (const std::uint64_t index = base + static_cast<std::uint64_t>(other.indices[i]);
               index < totals.indices[i] ? !beats(totals.values[i], value)
                                         : beats(value, totals.values[i])) {
      totals.values[i] = value;
      totals.indices[i] = index;
    }
  }
}

struct Destination {
  std::byte* data = nullptr;  // An array of the op's output type.
  std::uint64_t first = 0;
  std::uint64_t stride = 1;
};

// Stores the results over a whole axis of `length`.
template <typename Lane, typename Value, typename Index>
void finish(ReduceOp op, Results<Value, Index> results, std::size_t count, std::uint64_t length,
            Destination outputs) {
  const auto store = [&]<typename Out>(Out, auto result) {
    Out* const out = reinterpret_cast<Out*>(outputs.data) + outputs.first;
    for (std::size_t i = 0; i < count; ++i) out[i * outputs.stride] = static_cast<Out>(result(i));
  };
  const auto value = [&](std::size_t i) { return results.values[i]; };
  constexpr bool integral = std::is_integral_v<Lane>;
  if (gives_index(op)) {
    store(std::uint64_t{}, [&](std::size_t i) { return results.indices[i]; });
  } else if (op == ReduceOp::mean) {
    using Real = std::conditional_t<integral, double, Value>;
    store(std::conditional_t<integral, double, Lane>{},
          [&](std::size_t i) { return static_cast<Real>(value(i)) / static_cast<Real>(length); });
  } else if (op == ReduceOp::sum) {
    store(std::conditional_t<integral, std::int64_t, Lane>{}, value);
  } else {
    store(Lane{}, value);
  }
}

}  // namespace cubeprobe
