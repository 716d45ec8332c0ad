// The inner loops of a reduction. They fold rows whose elements are contiguous.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/reduce/problem.hpp"
#include "kernels/stream/loop.hpp"

namespace cubeprobe {

// The most elements that go into one value, along a row and down a column. Blocks are then added
// in a wider type, so the error of a sum doesn't grow with its length.
inline constexpr std::size_t longest_row = 16384;
inline constexpr std::size_t longest_column = 1024;

// A fold writes whole vectors, so its values and indices need room up to a multiple of this.
inline constexpr std::size_t fold_padding = 16;

struct FoldVariant {
  Isa isa;
  // How many rows are read side by side. Along rows it is 2, or 4 to fold them as a Stack.
  unsigned streams = 4;
  Prefetch prefetch = Prefetch::off;  // Or l1 or l2.
};

struct Block {
  const std::byte* data = nullptr;
  const std::byte* limit = nullptr;  // A fold may read past a row, but not past this.
  std::uint64_t row_stride = 0;      // In elements.
  std::size_t rows = 0;              // At least 1, as is `columns`.
  std::size_t columns = 0;
  void* values = nullptr;   // An array of the accumulator type.
  void* indices = nullptr;  // Signed integers as wide as the values, if the op gives an index.
  unsigned streams = 1;
  Prefetch prefetch = Prefetch::off;
};

// A mean is folded as a sum.
using Fold = void (*)(const Block&);

// One value for each row.
Fold row_fold(ReduceOp op, ElementType type, const Isa& isa);
// One value for each column.
Fold column_fold(ReduceOp op, ElementType type, const Isa& isa);

// Narrow matrices, to be reduced down their columns. A short row is a matrix of one column. They
// are read as several streams, each of `matrices` matrices. A fold may read up to `fold_padding`
// elements past a matrix.
struct Stack {
  const std::byte* data = nullptr;
  std::uint64_t apart = 0;  // From one stream to the next. All strides are in elements.
  std::size_t matrices = 0;
  std::uint64_t matrix_stride = 1;  // At least 1.
  std::size_t rows = 0;
  std::uint64_t row_stride = 0;
  std::size_t columns = 0;
  // Stream s has its results, with no gaps, from s * stack_results on. Types are as for a Block.
  void* values = nullptr;
  void* indices = nullptr;
  Prefetch prefetch = Prefetch::off;
  bool partial = false;  // The results will be joined to others, so an index needs its value too.
};

inline constexpr std::size_t stack_streams = 4;
// The most results of one stream, and the room for them. The room is no multiple of 4 KiB, so that
// the streams' results fall in different cache sets.
inline constexpr std::size_t most_stack_results = 4096;
inline constexpr std::size_t stack_results = most_stack_results + 9 * fold_padding;
inline constexpr std::size_t widest_stack = 2048;
// Room for every stream's final results, followed by as much for its unfinished ones.
inline constexpr std::size_t stack_room = 2 * stack_streams * stack_results;

// The rows of a stacked matrix that are folded in one go. With a longer band, the lines would be
// read too far out of order for the hardware's prefetchers.
inline std::size_t band_depth(std::size_t row_bytes) {
  return std::max<std::size_t>(256 / row_bytes, 1);
}

// Returns false if there may be a NaN, which makes the results of an op that picks useless.
using StackFold = bool (*)(const Stack&);
StackFold stack_fold(ReduceOp op, ElementType type, const Isa& isa);

// What becomes of a 32-bit word of results: it stays, is widened to a u64, or is an f32 to divide.
enum class Conversion { none, widen, divide };
// Stores `count` words as outputs. Stores are non-temporal only if the ISA has them.
using WordWriter = void (*)(const std::uint32_t* words, std::size_t count, float divisor,
                            std::byte* outputs);
WordWriter word_writer(const Isa& isa, Stores stores, Conversion conversion);
// Makes this thread's non-temporal stores visible to the others.
void flush_written_words();

}  // namespace cubeprobe
