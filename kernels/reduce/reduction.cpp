#include "kernels/reduce/reduction.hpp"

#include <cstring>

#include "kernels/reduce/stacker.hpp"

namespace cubeprobe {
namespace {

// Reduces the item of work that belongs to one unit.
template <typename Lane>
class Reducer {
 public:
  Reducer(const KernelSpec& spec, const Unit& unit)
      : space_{spec, unit.input_tensor(0), unit.output_tensor(0)},
        spec_(spec),
        unit_(unit),
        work_{unit.scalar<std::uint64_t>(0), unit.scalar<std::uint64_t>(1),
              unit.scalar<std::uint64_t>(2), unit.scalar<std::uint64_t>(3)} {}

  // The CPU always checks bounds once per tile and lets idle units end early, so it ignores the
  // blueprint's bound checks and idle mode.
  void run() {
    const bool alone = spec_.routine == Routine::unit;
    const std::uint64_t item =
        alone ? unit_.cube() * unit_.cube_units() + unit_.index() : unit_.cube();
    if (item >= work_.items()) return;
    const std::uint64_t first = item * work_.batch;
    const std::uint64_t end = std::min(first + work_.batch, work_.tiles);
    for (std::uint64_t index = first + (alone ? reduce_stacked_tiles(first, end) : 0); index < end;
         ++index) {
      if (alone) {
        reduce_alone(tile(index));
      } else {
        if (index > first) unit_.sync();  // The others may still be merging the last tile.
        reduce_together(tile(index));
      }
    }
    if (spec_.bypasses_cache) flush_written_words();
  }

 private:
  using Index = Workspace<Lane>::Index;
  using Total = Wide<Lane>;
  static_assert(sizeof(Total) + sizeof(std::uint64_t) <= accumulator_bytes);

  [[nodiscard]] Tile tile(std::uint64_t index) const {
    const std::uint64_t width = space_.output.record.shape(space_.across);
    const std::uint64_t per_row = divide_up(width, work_.tile);
    const std::uint64_t column = index % per_row * work_.tile;
    const std::uint64_t stride = space_.output.record.stride(space_.across);
    Tile found{column * space_.input.record.stride(space_.across),
               {space_.output.data, column * stride, stride},
               std::min(work_.tile, width - column),
               space_.input.record.stride(space_.across)};
    std::uint64_t rest = index / per_row;
    for (std::size_t dim = space_.across; dim-- > 0; rest /= space_.output.record.shape(dim)) {
      const std::uint64_t at = rest % space_.output.record.shape(dim);
      found.input += at * space_.input.record.stride(dim);
      found.outputs.first += at * space_.output.record.stride(dim);
    }
    return found;
  }

  [[nodiscard]] std::uint64_t block_length() const {
    return spec_.vectorization == Vectorization::perpendicular ? longest_column : longest_row;
  }

  Results<Lane, Index> fold(const Tile& tile, IndexRange along, Lane* values) {
    Block block{
        space_.input.data + (tile.input + along.begin * space_.axis_stride) * space_.element_size,
        space_.input.data + space_.input.record.buffer_length() * space_.element_size,
        tile.input_stride,
        tile.count,
        along.size(),
        values,
        space_.scratch.indices.data(),
        spec_.variant.streams,
        spec_.variant.prefetch};
    if (spec_.vectorization == Vectorization::perpendicular) {
      block.row_stride = space_.axis_stride;
      std::swap(block.rows, block.columns);
    }
    spec_.vectorization == Vectorization::none ? fold_gathered(block) : spec_.fold(block);
    return {values, space_.scratch.indices.data()};
  }

  void fold_gathered(const Block& scattered) {
    Block block = scattered;
    block.data = space_.scratch.gathered.data();
    block.limit = space_.scratch.gathered.data() + space_.scratch.gathered.size();
    block.rows = 1;
    for (std::size_t row = 0; row < scattered.rows; ++row) {
      for (std::size_t at = 0; at < block.columns; ++at) {
        std::memcpy(&space_.scratch.gathered[at * space_.element_size],
                    scattered.data +
                        (row * block.row_stride + at * space_.axis_stride) * space_.element_size,
                    space_.element_size);
      }
      block.values = static_cast<Lane*>(scattered.values) + row;
      block.indices = &space_.scratch.indices[row];
      spec_.fold(block);
    }
  }

  // If each tile is a whole matrix, reduces tiles from `first` on as a stack. Returns how many.
  std::uint64_t reduce_stacked_tiles(std::uint64_t first, std::uint64_t end) {
    const std::uint64_t width = space_.output.record.shape(space_.across);
    if (spec_.vectorization != Vectorization::perpendicular || space_.across == 0 ||
        work_.tile < width || space_.output.record.stride(space_.across - 1) != width) {
      return 0;
    }
    const std::uint64_t in_line = space_.output.record.shape(space_.across - 1);
    return stacker_.reduce(tile(first), std::min(end - first, in_line - first % in_line),
                           space_.input.record.stride(space_.across - 1), width);
  }

  void accumulate(const Tile& tile, IndexRange along, Totals<Total> totals) {
    if (stacker_.can_cut(tile.count, along.size()))
      along.begin = stacker_.accumulate(tile, along, totals);
    // Each pause between folds makes the prefetchers start anew, so the blocks of a long row are
    // folded in one go, as if they were rows.
    while (spec_.vectorization == Vectorization::parallel && tile.count == 1 &&
           along.size() > longest_row) {
      const Tile blocks{
          tile.input, {}, std::min(along.size() / longest_row, widest_tile), longest_row};
      const auto results =
          fold(blocks, {along.begin, along.begin + longest_row}, space_.scratch.values.data());
      for (std::size_t block = 0; block < blocks.count; ++block, along.begin += longest_row) {
        join(spec_.op, totals, results.from(block), along.begin, 1);
      }
    }
    for (std::uint64_t at = along.begin; at < along.end; at += block_length()) {
      join(spec_.op, totals,
           fold(tile, {at, std::min(at + block_length(), along.end)}, space_.scratch.values.data()),
           at, tile.count);
    }
  }

  void reduce_alone(Tile tile) {
    if (stacker_.stacks_rows()) {
      tile = tile.after(stacker_.reduce(tile, tile.count, tile.input_stride, 1));
      for (; tile.count > 0 && stacker_.can_cut(1, space_.length); tile = tile.after(1))
        reduce_in_blocks({tile.input, tile.outputs, 1});
      if (tile.count == 0) return;
    }
    if (space_.length > 0 && space_.length <= block_length() &&
        !stacker_.can_cut(tile.count, space_.length)) {
      // With whole vectors of outputs that need no finishing, the fold can work in place.
      if (spec_.folds_to_output && !spec_.bypasses_cache && tile.outputs.stride == 1 &&
          tile.count % fold_padding == 0) {
        fold(tile, {0, space_.length},
             reinterpret_cast<Lane*>(tile.outputs.data) + tile.outputs.first);
        return;
      }
      return fold_and_write(tile);
    }
    reduce_in_blocks(tile);
  }

  // With few rows, much of the traffic is outputs. Small pieces keep memory busy with loads and
  // stores at once, where a whole tile would give it one and then the other.
  void fold_and_write(Tile tile) {
    constexpr std::uint64_t few_rows = 11;
    constexpr std::size_t piece = 256;
    const bool in_pieces = spec_.vectorization == Vectorization::perpendicular &&
                           spec_.bypasses_cache && space_.length <= few_rows;
    while (tile.count > 0) {
      Tile part = tile;
      // Each piece ends on a line of the outputs.
      if (in_pieces) part.count = std::min(tile.count, piece - tile.outputs.first % line_floats);
      space_.write_outputs(fold(part, {0, space_.length}, space_.scratch.values.data()), part.count,
                           part.outputs);
      tile = tile.after(part.count);
    }
  }

  void reduce_in_blocks(const Tile& tile) {
    const Totals<Total> totals = space_.totals();
    clear(spec_.op, totals, tile.count);
    accumulate(tile, {0, space_.length}, totals);
    finish<Lane>(spec_.op, totals, tile.count, space_.length, tile.outputs);
  }

  // Shared memory holds every unit's values, and then every unit's indices.
  [[nodiscard]] Totals<Total> accumulator(std::size_t unit) const {
    auto* const values = reinterpret_cast<Total*>(unit_.shared().data());
    auto* const indices =
        reinterpret_cast<std::uint64_t*>(values + unit_.cube_units() * work_.tile);
    return Totals<Total>{values, indices}.from(unit * work_.tile);
  }

  void reduce_together(const Tile& tile) {
    // Neighbouring accumulators may share a cache line, so each is written once, at the end.
    const Totals<Total> own = space_.totals();
    const Totals<Total> shared = accumulator(unit_.index());
    clear(spec_.op, own, tile.count);
    unit_.deal(divide_up(space_.length, work_.step), [&](std::uint64_t turn) {
      accumulate(tile, {turn * work_.step, std::min((turn + 1) * work_.step, space_.length)}, own);
    });
    std::copy_n(own.values, tile.count, shared.values);
    if (gives_index(spec_.op)) std::copy_n(own.indices, tile.count, shared.indices);
    unit_.sync();

    const IndexRange part =
        split_evenly({0, tile.count}, unit_.cube_units(), line_floats)[unit_.index()];
    if (part.size() == 0) return;
    clear(spec_.op, own, part.size());
    for (std::size_t unit = 0; unit < unit_.cube_units(); ++unit) {
      join(spec_.op, own, accumulator(unit).from(part.begin), 0, part.size());
    }
    Destination outputs = tile.outputs;
    outputs.first += part.begin * outputs.stride;
    finish<Lane>(spec_.op, own, part.size(), space_.length, outputs);
  }

  Workspace<Lane> space_;
  Stacker<Lane> stacker_{space_};
  const KernelSpec& spec_;
  const Unit& unit_;
  Work work_;
};

template <typename Lane>
std::unique_ptr<Kernel> kernel_in(const KernelSpec& spec) {
  return std::make_unique<CpuKernel>(
      spec.routine == Routine::cube ? Placement::together : Placement::pinned,
      [spec](const Unit& unit) { Reducer<Lane>(spec, unit).run(); });
}

}  // namespace

std::unique_ptr<Kernel> reduce_kernel(const ReducePlan& plan, const FoldVariant& variant) {
  if (plan.blueprint.planes) throw LaunchError("the CPU has no planes");
  const ReduceOp op = plan.problem.op;
  const Vectorization vectorization = plan.geometry.vectorization;
  const auto select = vectorization == Vectorization::perpendicular ? column_fold : row_fold;
  const ElementType type = plan.problem.type;
  // With this much input the outputs won't stay cached, so fetching their lines would be a waste.
  const bool many =
      plan.problem.outputs() * plan.problem.length() >= 64 * mib / element_bytes(type);
  const ElementType lane = accumulator_type(op, type);
  Conversion conversion = Conversion::none;
  if (gives_index(op) && element_bytes(lane) == 4) conversion = Conversion::widen;
  if (op == ReduceOp::mean && lane == ElementType::f32) conversion = Conversion::divide;
  const KernelSpec spec{
      op,
      plan.blueprint.routine,
      vectorization,
      select(op, type, variant.isa),
      stack_fold(op, type, variant.isa),
      word_writer(variant.isa, many ? Stores::nontemporal : Stores::ordinary, conversion),
      variant,
      vectorization != Vectorization::none && op != ReduceOp::mean && output_type(op, type) == lane,
      conversion,
      many};
  switch (lane) {
    case ElementType::f32:
      return kernel_in<float>(spec);
    case ElementType::f64:
      return kernel_in<double>(spec);
    case ElementType::i32:
      return kernel_in<std::int32_t>(spec);
    default:
      return kernel_in<std::int64_t>(spec);
  }
}

void bind_reduction(Launcher& launcher, const ReducePlan& plan, Buffer& input,
                    std::uint64_t input_offset, Buffer& output, std::uint64_t output_offset) {
  const auto& [problem, geometry, blueprint, work] = plan;
  launcher.input(tensor_of(input, problem.type, input_offset, geometry.input))
      .output(
          tensor_of(output, output_type(problem.op, problem.type), output_offset, geometry.output))
      .scalar(work.tile)
      .scalar(work.tiles)
      .scalar(work.batch)
      .scalar(work.step);
}

}  // namespace cubeprobe
