// The values that the GPU kernels' parameters take. OpenCL compiles a kernel when it is asked for,
// and CUDA all of these beforehand.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/reduce/problem.hpp"

namespace cubeprobe {

struct Traffic {
  int sources = 0;
  bool stores = false;
  bool scales = false;
};

inline constexpr std::array<Traffic, 7> all_traffic{{{1, false, false},  // read
                                                     {2, false, false},  // dot
                                                     {0, true, true},    // write
                                                     {1, true, false},   // copy
                                                     {1, true, true},    // scale and update
                                                     {2, true, false},   // add
                                                     {2, true, true}}};  // triad

// Each list starts with the likeliest best. CUDA loads at most four floats, and has no vector FMA.
inline constexpr std::array gpu_unrolls{4, 1, 2, 8};
inline constexpr std::array cuda_widths{4, 2};
inline constexpr std::array opencl_widths{4, 8, 16};
inline constexpr std::array gpu_chain_counts{8, 4, 16};

// One kernel serves all ops that add, one all that pick an element (min, argmax), one the product.
inline constexpr std::array op_families{ReduceOp::sum, ReduceOp::product, ReduceOp::max};

struct FoldTypes {
  ElementType lane;
  ElementType value;
  ElementType extra;
};

constexpr FoldTypes fold_types(ReduceOp op, ElementType input) {
  using enum ElementType;
  if (is_float(input)) {
    const ElementType lane = accumulator_type(op, input);
    return {lane, lane, picks(op) ? u64 : lane};
  }
  if (op == ReduceOp::product) return {u32, u32, u32};  // Only unsigned types may wrap.
  const ElementType lane = input == i32 ? i64 : i32;    // Wide enough to negate any input.
  return picks(op) ? FoldTypes{lane, lane, u64} : FoldTypes{lane, i64, u32};
}

// 1 for f16, 2 for bf16, and otherwise 0.
constexpr int half_kind(ElementType type) {
  return static_cast<int>(type == ElementType::f16) +
         2 * static_cast<int>(type == ElementType::bf16);
}

// Looks up a CUDA kernel by its types and then its constants. Null if it was not compiled.
const void* cuda_function(const std::string& entry, const std::vector<int>& parameters);

}  // namespace cubeprobe
