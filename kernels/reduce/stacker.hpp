// Arranges narrow matrices and rows, or the parts of one, into stacks for the fold that reads
// several streams at once. What it leaves is for the folds of single blocks.
#pragma once

#include "kernels/reduce/workspace.hpp"

namespace cubeprobe {

template <typename Lane>
class Stacker {
 public:
  explicit Stacker(Workspace<Lane>& space) : space_(space) {}

  // Short rows are always stacked. Long ones are only if the variant asks for a stack's streams.
  [[nodiscard]] bool stacks_rows() const {
    return space_.spec.vectorization == Vectorization::parallel &&
           (space_.length <= longest_column || space_.spec.variant.streams >= stack_streams);
  }

  // Whether `rows` of the axis are enough to be cut into streams. With fewer, joining the parts
  // would cost more than the streams gain.
  [[nodiscard]] bool can_cut(std::size_t columns, std::uint64_t rows) const {
    if (stacks_rows()) return columns == 1 && rows >= longest_column * stack_streams;
    return space_.spec.vectorization == Vectorization::perpendicular && columns <= widest_stack &&
           rows >= 64 * stack_streams;
  }

  // Of `count` matrices whose outputs follow each other, reduces as many as fill whole stacks, and
  // returns that number.
  std::uint64_t reduce(const Tile& first, std::uint64_t count, std::uint64_t stride,
                       std::size_t columns) {
    const std::uint64_t rows = space_.length;
    if (columns > widest_stack || rows == 0 || rows > tallest(columns) || first.outputs.stride != 1)
      return 0;
    const std::uint64_t extent = (rows - 1) * space_.axis_stride + columns;
    const std::uint64_t each = readable(first.input, count, stride, extent) / stack_streams;
    Stack stack{.apart = each * stride, .matrix_stride = stride, .rows = rows, .columns = columns};
    for (std::uint64_t done = 0; done < each; done += stack.matrices) {
      stack.matrices = std::min(each - done, most_stack_results / columns);
      if (!fold(stack, first.input + done * stride)) return 0;
      for (std::size_t stream = 0; stream < stack_streams; ++stream) {
        space_.write_outputs(
            space_.results().from(stream * stack_results), stack.matrices * columns,
            {first.outputs.data, first.outputs.first + (stream * each + done) * columns});
      }
    }
    return each * stack_streams;
  }

  // Cuts one matrix into parts, and joins their results. Returns the first row that is left.
  std::uint64_t accumulate(const Tile& tile, IndexRange along, Totals<Wide<Lane>> totals) {
    // Streams that are tens of MiB apart were measured to lose a tenth of their rate.
    const std::uint64_t most_rows = std::max<std::uint64_t>(400'000 / tile.count, 4096);
    const std::uint64_t stride = space_.axis_stride;
    while (true) {
      const std::uint64_t first = tile.input + along.begin * stride;
      const std::uint64_t left =
          readable(first, std::min(along.size(), most_rows), stride, tile.count);
      if (!can_cut(tile.count, left)) return along.begin;
      const std::uint64_t each = left / stack_streams;
      const std::size_t parts =
          std::min(divide_up(each, tallest(tile.count)), most_stack_results / tile.count);
      const std::size_t rows = std::min(each / parts, tallest(tile.count));
      const Stack stack{.apart = parts * rows * stride,
                        .matrices = parts,
                        .matrix_stride = rows * stride,
                        .rows = rows,
                        .columns = tile.count,
                        .partial = true};
      if (!fold(stack, first)) return along.begin;
      for (std::size_t part = 0; part < parts * stack_streams; ++part, along.begin += rows) {
        join(space_.spec.op, totals,
             space_.results().from(part / parts * stack_results + part % parts * tile.count),
             along.begin, tile.count);
      }
    }
  }

 private:
  // The most rows that go into one value. A sum or product loses precision with each step, so it
  // gets `longest_column` steps. One step takes a band of rows, or four or more of a single column.
  [[nodiscard]] std::uint64_t tallest(std::size_t columns) const {
    if (picks(space_.spec.op)) return std::uint64_t{1} << 20U;
    return longest_column * (columns == 1 ? 4 : band_depth(columns * space_.element_size));
  }

  // A fold reads a little past its data. Of `count` stretches of `extent` elements, `stride` apart,
  // returns how many end far enough from the buffer's end for that.
  [[nodiscard]] std::uint64_t readable(std::uint64_t first, std::uint64_t count,
                                       std::uint64_t stride, std::uint64_t extent) const {
    const std::uint64_t needed = first + extent + fold_padding;
    const std::uint64_t size = space_.input.record.buffer_length();
    return stride == 0 || needed > size ? 0 : std::min(count, (size - needed) / stride + 1);
  }

  // `stack` must have its extents, and the strides between its matrices.
  bool fold(Stack stack, std::uint64_t first) {
    stack.data = space_.input.data + first * space_.element_size;
    stack.row_stride = space_.axis_stride;
    stack.values = space_.results().values;
    stack.indices = space_.results().indices;
    stack.prefetch = space_.spec.variant.prefetch;
    return space_.spec.stack_fold(stack);
  }

  Workspace<Lane>& space_;
};

}  // namespace cubeprobe
