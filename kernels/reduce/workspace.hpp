// What one unit of a CPU reduction works with: its loops, its tensors and its scratch memory.
#pragma once

#include "kernels/reduce/fold.hpp"
#include "kernels/reduce/planner.hpp"
#include "kernels/reduce/totals.hpp"
#include "lib/runtime/devices/cpu/cpu_kernel.hpp"

namespace cubeprobe {

// What a kernel is compiled for, as opposed to what it is bound with.
struct KernelSpec {
  ReduceOp op;
  Routine routine;
  Vectorization vectorization;
  Fold fold;
  StackFold stack_fold;
  WordWriter write_words;
  FoldVariant variant;
  bool folds_to_output;  // The fold's values need no finishing.
  Conversion conversion;
  bool bypasses_cache;  // The outputs get non-temporal stores.
};

// Some neighbouring outputs, and where their elements lie.
struct Tile {
  std::uint64_t input = 0;  // The first element of its first output.
  Destination outputs;
  std::size_t count = 0;
  std::uint64_t input_stride = 0;  // From one output to the next.

  [[nodiscard]] Tile after(std::size_t skipped) const {
    return {input + skipped * input_stride,
            {outputs.data, outputs.first + skipped * outputs.stride, outputs.stride},
            count - skipped,
            input_stride};
  }
};

template <typename Lane>
struct Workspace {
  using Index = std::conditional_t<sizeof(Lane) == 4, std::int32_t, std::int64_t>;
  static constexpr std::size_t results_room = std::max(widest_tile + fold_padding, stack_room);

  static_assert(longest_row >= widest_tile, "a tile's outputs are finished in `gathered`");

  struct Scratch {
    alignas(64) std::array<Lane, results_room> values;
    alignas(64) std::array<Index, results_room> indices;
    alignas(64) std::array<Wide<Lane>, widest_tile> total_values;
    alignas(64) std::array<std::uint64_t, widest_tile> total_indices;
    alignas(64) std::array<std::byte, longest_row * sizeof(double)> gathered;
  };

  // Scratch is too large for worker 0's stack, which the user sizes. Unused pages cost nothing.
  static Scratch& own_scratch() {
    static thread_local const auto own = std::make_unique_for_overwrite<Scratch>();
    return *own;
  }

  [[nodiscard]] Results<Lane, Index> results() const {
    return {scratch.values.data(), scratch.indices.data()};
  }
  [[nodiscard]] Totals<Wide<Lane>> totals() const {
    return {scratch.total_values.data(), scratch.total_indices.data()};
  }

  // Stores a fold's results over the whole axis.
  void write_outputs(Results<Lane, Index> from, std::size_t count, Destination outputs) const {
    const bool converts = spec.conversion != Conversion::none;
    if (outputs.stride != 1 || !(converts || spec.bypasses_cache))
      return finish<Lane>(spec.op, from, count, length, outputs);
    void* words = gives_index(spec.op) ? static_cast<void*>(from.indices) : from.values;
    if (!converts && !spec.folds_to_output && !gives_index(spec.op)) {
      words = scratch.gathered.data();
      finish<Lane>(spec.op, from, count, length, {scratch.gathered.data()});
    }
    const std::size_t size = element_bytes(output.binding.type);
    spec.write_words(static_cast<const std::uint32_t*>(words), converts ? count : count * size / 4,
                     static_cast<float>(length), outputs.data + outputs.first * size);
  }

  const KernelSpec& spec;
  TensorView<const std::byte> input;
  TensorView<std::byte> output;
  std::size_t element_size = element_bytes(input.binding.type);
  std::size_t across = output.record.rank() - 1;  // The dimension that tiles run along.
  std::uint64_t length = input.record.shape(across + 1);
  std::uint64_t axis_stride = input.record.stride(across + 1);
  Scratch& scratch = own_scratch();
};

}  // namespace cubeprobe
