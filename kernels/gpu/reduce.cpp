#include "kernels/gpu/reduce.hpp"

#include <algorithm>
#include <bit>

#include "kernels/gpu/parameters.hpp"

namespace cubeprobe {

GpuKernel reduction_kernel(const ReducePlan& plan, const char* entry) {
  const auto& [op, type, input, axis] = plan.problem;
  const FoldTypes types = fold_types(op, type);
  GpuKernel kernel = gpu_kernel(
      {"totals.cl", "reduce.cl"}, entry,
      {{"Input", type}, {"Lane", types.lane}, {"Value", types.value}, {"Extra", types.extra}},
      {{"ADDS", adds(op)},
       {"PICKS", picks(op)},
       {"FLOATING", is_float(type)},
       {"HALF", half_kind(type)},
       {"LANES", 16 / element_bytes(type)},
       {"ACROSS", plan.geometry.vectorization == Vectorization::perpendicular}});
  kernel.uses_planes = plan.blueprint.planes;
  // Planes can't end early here, so barriers do no harm, and one program then serves two routines.
  kernel.uses_barriers = plan.blueprint.planes || plan.blueprint.accumulators > 0;
  return kernel;
}

GpuReduction::GpuReduction(Gpu& gpu, Stream& stream, const ReducePlan& plan, Buffer& input,
                           std::uint64_t input_offset, Buffer& output,
                           std::uint64_t output_offset) {
  const Problem& problem = plan.problem;
  const Blueprint& blueprint = plan.blueprint;
  const ReduceOp op = problem.op;
  const ElementType result = output_type(op, problem.type);
  const std::uint64_t outputs = problem.outputs();
  const std::uint64_t parts = plan.work.parts;
  const Bytes room = parts > 1 ? parts * outputs * accumulator_bytes : 0;
  parts_ = gpu.allocate(room, std::nullopt);

  const auto add_call = [&](const char* entry, const Shape& shape, std::uint64_t tile) {
    Launcher& launcher = calls_.emplace_back(stream, reduction_kernel(plan, entry), shape).bind();
    launcher.input(tensor_of(input, problem.type, input_offset, plan.geometry.input))
        .output(tensor_of(output, result, output_offset, plan.geometry.output))
        .output(array_of<std::uint8_t>(*parts_, 0, room));
    // In the order of the enumerations in totals.cl and reduce.cl.
    for (const bool flag : {op == ReduceOp::min || op == ReduceOp::argmin, op == ReduceOp::max_abs,
                            gives_index(op), op == ReduceOp::mean}) {
      launcher.scalar(std::uint64_t{flag ? 1U : 0U});
    }
    for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
             element_bytes(result), tile, plan.work.tiles, parts, plan.sharers(),
             blueprint.planes ? blueprint.cube_size.x : 0, blueprint.accumulators,
             blueprint.idle == IdleMode::terminate ? 1U : 0U, outputs}) {
      launcher.scalar(number);
    }
  };
  add_call("fold", plan.shape(), plan.work.tile);
  if (parts == 1) return;
  // Each unit of the merge gets about four parts.
  const std::uint64_t units = gpu.properties().usual_cube_units;
  const std::uint64_t tile = units / std::min(units, std::bit_ceil(divide_up(parts, 4)));
  Shape shape = usual_cubes(gpu.properties(), divide_up(outputs, tile));
  shape.shared_bytes = units * accumulator_bytes;
  add_call("merge", shape, tile);
}

void GpuReduction::launch() {
  for (GpuCall& call : calls_) call();
}

}  // namespace cubeprobe
