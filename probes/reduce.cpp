#include "probes/reduce.hpp"

#include <algorithm>

#include "kernels/reduce/sum.hpp"
#include "kernels/stream/pattern.hpp"
#include "probes/passes/reduction_case.hpp"

namespace cubeprobe {
namespace {

bool values_add_up(std::uint64_t checksum, std::span<const Range> ranges) {
  std::uint64_t expected = 0;
  for (const Range& range : ranges) expected += range.times * pattern_sum(range.first, range.count);
  return checksum == expected;
}

std::size_t axis_of(int asked, const Dims& shape) {
  const auto rank = static_cast<int>(shape.size());
  if (asked < -rank || asked >= rank) {
    throw UsageError("--axis {} is out of range: {} has only {}", asked,
                     rank == 1 ? "a tensor of one dimension" : format_dims(shape),
                     rank == 1 ? "axis 0" : fmt::format("axes 0 to {}", rank - 1));
  }
  return static_cast<std::size_t>(asked < 0 ? asked + rank : asked);
}

// One axis, as large as a streaming array. Its size suits the machine, and isn't in its name.
Case flat_case(const Scope& scope, ReduceOp op, ElementType type) {
  const Reductions& asked = scope.request.reductions;
  for (const int axis : asked.axes) axis_of(axis, {1});
  std::string name(name_of(op));
  if (type != ElementType::f32) name += fmt::format("-{}", name_of(type));
  if (name == "sum" && !asked.routine) {
    // This one can be sampled in windows and on each node's own memory, as `read` is.
    Case streamed = streaming_case(sum_access(), scope);
    streamed.against_read = true;
    return streamed;
  }
  const Layout array = plan_layout(scope.machine, scope.workers, 1, scope.request.size);
  Case flat = reduction_case(scope, name,
                             {op, type, contiguous({array.footprint() / element_bytes(type)})});
  flat.layout.capped = array.capped;
  return flat;
}

void add_shaped_cases(std::vector<Case>& cases, const Scope& scope, const Dims& shape,
                      int asked_axis) {
  const std::size_t axis = axis_of(asked_axis, shape);
  for (const ElementType type : scope.request.reductions.types) {
    for (const ReduceOp op : scope.request.reductions.ops) {
      const std::string name =
          fmt::format("{}-{}-{}-axis{}", name_of(op), name_of(type), format_dims(shape), axis);
      if (std::ranges::count(cases, name, &Case::name) > 0) continue;
      cases.push_back(reduction_case(scope, name, {op, type, contiguous(shape), axis}));
    }
  }
}

}  // namespace

Access sum_access() {
  return {.name = "sum", .sources = 1, .loop = sum_loop, .adds_up = values_add_up};
}

std::vector<Case> reduce_cases(const Scope& scope) {
  const Reductions& asked = scope.request.reductions;
  if (asked.forced != Forced{} && !asked.routine) {
    throw UsageError("a blueprint needs a routine: unit, plane or cube");
  }
  if (!asked.shapes.empty() && scope.request.size) {
    throw UsageError("--shape and --size both set the size; give only one");
  }
  std::vector<Case> cases;
  for (const Dims& shape : asked.shapes) {
    for (const int axis : asked.axes) add_shaped_cases(cases, scope, shape, axis);
  }
  if (!asked.shapes.empty()) return cases;
  for (const ElementType type : asked.types) {
    for (const ReduceOp op : asked.ops) cases.push_back(flat_case(scope, op, type));
  }
  return cases;
}

}  // namespace cubeprobe
