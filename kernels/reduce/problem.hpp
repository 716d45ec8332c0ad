// A reduction along one axis of a strided tensor, and the types that it computes in.
#pragma once

#include <array>
#include <string_view>

#include "lib/runtime/launch/element.hpp"
#include "lib/runtime/launch/tensor.hpp"

namespace cubeprobe {

// Ties go to the lowest index. A NaN beats every number, and the first NaN beats later ones.
enum class ReduceOp { sum, product, mean, min, max, max_abs, argmin, argmax };
inline constexpr std::array<std::string_view, 8> reduce_op_names{
    "sum", "product", "mean", "min", "max", "max-abs", "argmin", "argmax"};

inline constexpr std::array reducible_types{ElementType::f32,  ElementType::f64, ElementType::f16,
                                            ElementType::bf16, ElementType::i32, ElementType::i8};

constexpr std::string_view name_of(ReduceOp op) {
  return reduce_op_names.at(static_cast<std::size_t>(op));
}
constexpr bool gives_index(ReduceOp op) {
  return op == ReduceOp::argmin || op == ReduceOp::argmax;
}
constexpr bool adds(ReduceOp op) {
  return op == ReduceOp::sum || op == ReduceOp::mean;
}
constexpr bool picks(ReduceOp op) {
  return !adds(op) && op != ReduceOp::product;
}

// The type that a block of elements is folded in. Only an integer product overflows it, and wraps.
constexpr ElementType accumulator_type(ReduceOp op, ElementType input) {
  if (is_float(input)) return input == ElementType::f64 ? input : ElementType::f32;
  const bool widens = input == ElementType::i32 && (adds(op) || op == ReduceOp::max_abs);
  return widens ? ElementType::i64 : ElementType::i32;
}

constexpr ElementType output_type(ReduceOp op, ElementType input) {
  if (gives_index(op)) return ElementType::u64;
  if (is_float(input) || !adds(op)) return accumulator_type(op, input);
  return op == ReduceOp::mean ? ElementType::f64 : ElementType::i64;
}

// The output is row-major, with the input's shape less the axis.
struct Problem {
  ReduceOp op = ReduceOp::sum;
  ElementType type = ElementType::f32;
  TensorLayout input;
  std::size_t axis = 0;

  // length() and outputs() need a validated problem.
  [[nodiscard]] std::uint64_t length() const { return input.shape[axis]; }
  [[nodiscard]] std::uint64_t outputs() const;
};

// Throws UsageError for no dimensions, a bad axis, a size that overflows, a type that can't be
// reduced, and an op that picks an element from an empty axis.
void validate(const Problem& problem);

// Parallel lanes lie along a contiguous axis; perpendicular ones are neighbouring outputs. With no
// contiguous dimension there are none.
enum class Vectorization { parallel, perpendicular, none };

// The problem as kernels see it. The outputs' dimensions are merged where they can be, and the one
// that tiles of outputs run along comes last. The input has the axis after those.
struct Geometry {
  Vectorization vectorization{};
  TensorLayout input;
  TensorLayout output;
};

Geometry geometry_of(const Problem& problem);

}  // namespace cubeprobe
