#include "probes/reduce/requested.hpp"

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::probes::reduce {
namespace {

std::size_t axis_of(int asked, const Dims& shape) {
  const auto rank = static_cast<int>(shape.size());
  if (asked < -rank || asked >= rank) {
    throw UsageError("--axis {} is out of range: {} has only {}", asked,
                     rank == 1 ? "a tensor of one dimension" : format_dims(shape),
                     rank == 1 ? "axis 0" : fmt::format("axes 0 to {}", rank - 1));
  }
  return static_cast<std::size_t>(asked < 0 ? asked + rank : asked);
}

void add_ops(std::vector<AskedReduction>& all, std::span<const ReduceOp> ops, ElementType type,
             const Dims& shape, int asked_axis) {
  const std::size_t axis = axis_of(asked_axis, shape.empty() ? Dims{1} : shape);
  for (const ReduceOp op : ops) {
    std::string name(name_of(op));
    if (type != ElementType::f32 || !shape.empty()) name += fmt::format("-{}", name_of(type));
    if (!shape.empty()) name += fmt::format("-{}-axis{}", format_dims(shape), axis);
    if (std::ranges::count(all, name, &AskedReduction::name) == 0)
      all.push_back({name, op, type, shape, axis});
  }
}

}  // namespace

Problem AskedReduction::problem(Bytes flat_bytes) const {
  return {op, type, contiguous(shape.empty() ? Dims{flat_bytes / element_bytes(type)} : shape),
          axis};
}

std::vector<AskedReduction> asked_reductions(const Request& request) {
  const Reductions& asked = request.reductions;
  if (asked.forced != Forced{} && !asked.routine) {
    throw UsageError("a blueprint needs a routine: unit, plane or cube");
  }
  if (!asked.shapes.empty() && request.size) {
    throw UsageError("--shape and --size both set the size; give only one");
  }
  std::vector<AskedReduction> all;
  for (const Dims& shape : asked.shapes.empty() ? std::vector<Dims>(1) : asked.shapes) {
    for (const int axis : asked.axes) {
      for (const ElementType type : asked.types) add_ops(all, asked.ops, type, shape, axis);
    }
  }
  return all;
}

Case reduction_result(const AskedReduction& asked, const Request& request, const char* legend) {
  Description description{.kind = ResultKind::memory_sweep,
                          .group = std::string(name_of(asked.type)),
                          .row = std::string(name_of(asked.op)),
                          .legend = legend,
                          .named_by_case = true};
  if (!asked.shape.empty())
    description.group += fmt::format(" {} axis{}", format_dims(asked.shape), asked.axis);
  // The default sweep's only reduction is shown as one more row of the table of accesses.
  if (asked.name == "sum" && asked_reductions(request).size() == 1 &&
      std::ranges::count(request.probes, "bandwidth") > 0)
    description = describe_access(asked.name, legend);
  return {.result = {asked.name, description}, .unit = "B/s", .depends_on = ShareOfRead{}};
}

Search::Variants reduction_variants(const Request& request) {
  return request.reductions.routine ? Search::Variants::forced_by_user : Search::Variants::several;
}

}  // namespace cubeprobe::probes::reduce
