#include "app/config/reductions.hpp"

#include <charconv>

#include "app/config/values.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

// Each shape or axis adds a case for every op and type, and a case takes seconds.
constexpr std::size_t most_list_items = 64;

std::vector<std::string> items_of(std::string_view text) {
  std::vector<std::string> items = split(text, ',');
  if (items.size() > most_list_items) {
    throw UsageError("the list has more than the limit of {} items", most_list_items);
  }
  return items;
}

template <typename Range>
std::vector<std::string> names_in(const Range& values) {
  std::vector<std::string> names;
  for (const auto value : values) names.emplace_back(name_of(value));
  return names;
}

std::uint32_t narrowed(std::uint64_t number) {
  if (number > UINT32_MAX) throw UsageError("{} is more than the limit of {}", number, UINT32_MAX);
  return static_cast<std::uint32_t>(number);
}

Extent parse_extent(std::string_view text) {
  Dims dims = parse_dims(text);
  if (dims.size() > 3) throw UsageError("{:?} has more than x, y and z", text);
  dims.resize(3, 1);
  return {narrowed(dims[0]), narrowed(dims[1]), narrowed(dims[2])};
}

void force(probes::Reductions& reductions, std::string_view field, std::string_view value) {
  const std::vector<std::string> fields{"routine",      "planes",     "cube-size", "accumulators",
                                        "bound-checks", "cube-count", "idle"};
  const std::string name = pick_name(field, fields, "blueprint field");
  Forced& forced = reductions.forced;
  if (name == "routine") {
    reductions.routine = parse_choice<Routine>(value, routine_names, "routine");
  } else if (name == "planes") {
    forced.planes = pick_name(value, std::vector<std::string>{"true", "false"}, "value") == "true";
  } else if (name == "cube-size") {
    forced.cube_size = parse_extent(value);
  } else if (name == "accumulators") {
    forced.accumulators = narrowed(parse_count(value));
  } else if (name == "bound-checks") {
    forced.bound_checks = parse_choice<BoundChecks>(value, bound_check_names, "bound check");
  } else if (name == "cube-count") {
    forced.cube_count = parse_extent(value);
  } else {
    forced.idle = parse_choice<IdleMode>(value, idle_mode_names, "idle mode");
  }
}

std::map<std::string, std::string> fields_of(const Forced& forced) {
  const auto text = [](Extent extent) { return format_dims(Dims{extent.x, extent.y, extent.z}); };
  std::map<std::string, std::string> fields;
  if (forced.planes) fields["planes"] = fmt::to_string(*forced.planes);
  if (forced.cube_size) fields["cube-size"] = text(*forced.cube_size);
  if (forced.accumulators) fields["accumulators"] = std::to_string(*forced.accumulators);
  if (forced.bound_checks)
    fields["bound-checks"] = bound_check_names.at(static_cast<std::size_t>(*forced.bound_checks));
  if (forced.cube_count) fields["cube-count"] = text(*forced.cube_count);
  if (forced.idle) fields["idle"] = idle_mode_names.at(static_cast<std::size_t>(*forced.idle));
  return fields;
}

}  // namespace

std::vector<ReduceOp> parse_ops(std::string_view text) {
  std::vector<ReduceOp> ops;
  for (const std::string& name :
       parse_names(text, {reduce_op_names.begin(), reduce_op_names.end()}, "op")) {
    ops.push_back(parse_choice<ReduceOp>(name, reduce_op_names, "op"));
  }
  return ops;
}

std::vector<ElementType> parse_types(std::string_view text) {
  const std::vector<std::string> given = parse_names(text, names_in(reducible_types), "dtype");
  std::vector<ElementType> types;
  std::ranges::copy_if(reducible_types, std::back_inserter(types), [&](ElementType type) {
    return std::ranges::count(given, name_of(type)) > 0;
  });
  return types;
}

std::vector<Dims> parse_shapes(std::string_view text) {
  std::vector<Dims> shapes;
  for (const std::string& item : items_of(text)) shapes.push_back(parse_dims(item));
  return shapes;
}

std::vector<int> parse_axes(std::string_view text) {
  std::vector<int> axes;
  for (const std::string& item : items_of(text)) {
    const char* const last = item.data() + item.size();
    const auto [end, error] = std::from_chars(item.data(), last, axes.emplace_back());
    if (error != std::errc{} || end != last) {
      throw UsageError("{:?} is not an axis; the first is 0, and the last can be given as -1",
                       item);
    }
  }
  return axes;
}

std::optional<Routine> parse_routine(std::string_view text) {
  if (lower_case(trim(text)) == "auto") return std::nullopt;
  return parse_choice<Routine>(text, routine_names, "routine");
}

void force_field(probes::Reductions& reductions, std::string_view text) {
  for (const std::string& item : items_of(text)) {
    const std::vector<std::string> sides = split(item, '=');
    if (sides.size() != 2) throw UsageError("{:?} is not KEY=VALUE, as in cube-size=8", item);
    force(reductions, sides[0], sides[1]);
  }
}

EffectiveConfig reductions_config(const probes::Reductions& reductions) {
  const probes::Reductions usual;
  EffectiveConfig config;
  if (reductions.ops != usual.ops) config["op"] = names_in(reductions.ops);
  if (reductions.types != usual.types) config["dtype"] = names_in(reductions.types);
  std::vector<std::string> shapes;
  for (const Dims& shape : reductions.shapes) shapes.push_back(format_dims(shape));
  if (!shapes.empty()) config["shape"] = shapes;
  if (reductions.axes != usual.axes) config["axis"] = joined(reductions.axes, ",");
  if (reductions.routine) config["routine"] = std::string(name_of(*reductions.routine));
  if (reductions.forced != usual.forced) config["blueprint"] = fields_of(reductions.forced);
  return config;
}

}  // namespace cubeprobe::app
