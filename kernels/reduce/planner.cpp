#include "kernels/reduce/planner.hpp"

#include <algorithm>

#include "kernels/reduce/fold.hpp"

namespace cubeprobe {
namespace {

using enum BlueprintFault;

// Kernels are compiled for one plane size, so planes whose size varies are of no use.
std::optional<std::uint32_t> plane_size(const DeviceProperties& device) {
  if (!device.planes || device.planes->least_size != device.planes->most_size) return std::nullopt;
  return device.planes->most_size;
}

std::uint64_t teams_in(const Blueprint& blueprint) {
  const std::uint64_t units = blueprint.cube_size.volume();
  return blueprint.planes ? units / blueprint.cube_size.x : units;
}

std::uint64_t items_per_cube(const Blueprint& blueprint) {
  return blueprint.routine == Routine::cube ? 1 : teams_in(blueprint);
}

std::uint64_t units_per_item(const Blueprint& blueprint) {
  return blueprint.cube_size.volume() / items_per_cube(blueprint);
}

// Settles the planes, the cube size and the accumulators.
Blueprint plan_cube(const DeviceProperties& device, const Strategy& strategy) {
  const Forced& forced = strategy.forced;
  const auto plane = plane_size(device);
  Blueprint blueprint{strategy.routine};
  blueprint.planes = forced.planes.value_or(strategy.routine == Routine::plane ||
                                            (strategy.routine == Routine::cube && plane));
  if ((blueprint.planes || strategy.routine == Routine::plane) && !plane) {
    throw BlueprintError(planes_unavailable, "{} has no planes{}; use the unit or cube routine",
                         device.id, device.planes ? " of a fixed size" : "");
  }
  if (strategy.routine != Routine::cube &&
      blueprint.planes != (strategy.routine == Routine::plane)) {
    throw BlueprintError(planes_misused, "the {} routine {} planes", name_of(strategy.routine),
                         blueprint.planes ? "uses no" : "needs");
  }

  const std::uint32_t units = std::min(device.usual_cube_units, device.max_cube_units);
  const std::uint32_t width =
      blueprint.planes ? plane.value_or(1) : std::min(units, device.max_cube_size.x);
  const Extent size = forced.cube_size.value_or(
      Extent{width, std::clamp(units / width, 1U, device.max_cube_size.y)});
  if (!device.takes_cube(size)) {
    throw BlueprintError(cube_size, "a cube of {}x{}x{} units is more than {} takes: at most {}",
                         size.x, size.y, size.z, device.id, device.max_cube_units);
  }
  if (blueprint.planes && size.x != width) {
    throw BlueprintError(cube_width, "a cube of planes must be {} units wide, not {}", width,
                         size.x);
  }
  blueprint.cube_size = size;

  const auto needed =
      static_cast<std::uint32_t>(strategy.routine == Routine::cube ? teams_in(blueprint) : 0);
  blueprint.accumulators = forced.accumulators.value_or(needed);
  if (blueprint.accumulators != needed) {
    throw BlueprintError(
        accumulator_count, "this blueprint needs {} accumulators{}, not {}", needed,
        needed == 0 ? "" : fmt::format(", one per {}", blueprint.planes ? "plane" : "unit"),
        blueprint.accumulators);
  }
  return blueprint;
}

std::uint64_t lanes_of(const ReducePlan& plan, const DeviceProperties& device) {
  return std::max<Bytes>(device.vector_bytes / element_bytes(plan.problem.type), 1);
}

Work plan_work(const ReducePlan& plan, const DeviceProperties& device) {
  const auto& [problem, geometry, blueprint, _] = plan;
  const std::uint64_t lanes = lanes_of(plan, device);
  const bool across = geometry.vectorization == Vectorization::perpendicular;
  const std::uint64_t along = geometry.vectorization == Vectorization::parallel ? lanes : 1;
  const std::uint64_t length = std::max<std::uint64_t>(problem.length(), 1);
  const std::uint64_t width = std::max<std::uint64_t>(geometry.output.shape.back(), 1);
  const std::uint64_t rows = problem.outputs() / width;
  const std::uint64_t sharers = units_per_item(blueprint);
  // The grain, in elements. A small problem gets a finer one, so that every unit has a few turns.
  const std::uint64_t grain =
      std::min(device.grain_bytes / element_bytes(problem.type),
               problem.outputs() * length / (4 * blueprint.cube_size.volume()));

  std::uint64_t most = std::max<std::uint64_t>(grain * sharers / length, 1);
  if (across) {
    // Wide tiles help the prefetchers, but each unit of a cube should still get a tile.
    const std::uint64_t parts =
        divide_up(items_per_cube(blueprint), std::max<std::uint64_t>(rows, 1));
    most = device.grain_bytes == 0 ? lanes : round_up(divide_up(width, parts), lanes);
  }
  most = std::min(most, widest_tile);
  if (blueprint.accumulators > 0) {
    most = std::min(most, device.max_shared_bytes / (blueprint.accumulators * accumulator_bytes));
  }
  if (most == 0) {
    throw BlueprintError(shared_memory, "{} accumulators don't fit in the {} of shared memory",
                         blueprint.accumulators, format_size(device.max_shared_bytes));
  }
  // Tiles of about equal width, in whole vectors.
  const std::uint64_t multiple = across && most >= lanes ? lanes : 1;
  const std::uint64_t parts = divide_up(width, round_down(most, multiple));

  Work work{.tile = std::min(round_up(divide_up(width, parts), multiple), width)};
  work.tiles = rows * divide_up(width, work.tile);
  work.batch = std::max<std::uint64_t>(grain * sharers / length / work.tile, 1);
  const bool is_narrow = across && grain > 0 && work.tile == width && width <= widest_stack;
  // Narrow matrices are read several at a time, if there are enough for every unit.
  if (is_narrow && sharers == 1 && work.tiles >= 4 * stack_streams * items_per_cube(blueprint))
    work.batch = round_up(work.batch, stack_streams);
  // Each turn ends by merging a tile, so it must be long enough to be worth that cost.
  const std::uint64_t turn = std::max<std::uint64_t>(
      grain / work.tile, grain == 0 ? 1 : 256 * (is_narrow ? stack_streams : 1));
  work.step = round_up(std::min(turn, divide_up(length, sharers)), along);
  return work;
}

std::uint64_t parts_to_fill(const ReducePlan& plan, const DeviceProperties& device) {
  // With fewer loads per unit, writing and merging the parts would cost more than it gains.
  constexpr std::uint64_t least_loads = 32;
  const bool along = plan.geometry.vectorization == Vectorization::parallel;
  const std::uint64_t loads = plan.problem.length() / (along ? lanes_of(plan, device) : 1);
  const std::uint64_t units = plan.work.tiles * plan.sharers();
  if (units == 0) return 1;
  return std::max<std::uint64_t>(
      std::min(device.busy_units / units, loads / (least_loads * plan.sharers())), 1);
}

bool divides_evenly(const ReducePlan& plan, const DeviceProperties& device) {
  const auto& [problem, geometry, blueprint, work] = plan;
  const bool whole_vectors = geometry.vectorization != Vectorization::perpendicular ||
                             work.tile % lanes_of(plan, device) == 0;
  return whole_vectors && problem.length() % (work.step * units_per_item(blueprint)) == 0 &&
         geometry.output.shape.back() % work.tile == 0 && work.tiles % work.batch == 0;
}

// Spreads `cubes` over three dimensions, rounding up with only a small surplus.
Extent spread(std::uint64_t cubes, const DeviceProperties& device) {
  const Extent limit = device.max_cube_count;
  const std::uint64_t z = divide_up(divide_up(cubes, limit.x), limit.y);
  if (z > limit.z) throw BlueprintError(cube_count, "{} can't run {} cubes", device.id, cubes);
  const std::uint64_t y = divide_up(divide_up(cubes, z), limit.x);
  return {static_cast<std::uint32_t>(divide_up(cubes, y * z)), static_cast<std::uint32_t>(y),
          static_cast<std::uint32_t>(z)};
}

void plan_cube_count(ReducePlan& plan, const DeviceProperties& device, const Forced& forced) {
  // More surplus than this would measure how fast idle cubes end.
  constexpr std::uint64_t most_spare_units = 65536;
  Blueprint& blueprint = plan.blueprint;
  const std::uint64_t most_spare = most_spare_units / blueprint.cube_size.volume();
  const std::uint64_t items = plan.work.items();
  const std::uint64_t cubes =
      std::max<std::uint64_t>(divide_up(items, items_per_cube(blueprint)), 1);
  const Extent count = blueprint.cube_count =
      forced.cube_count ? *forced.cube_count : spread(cubes, device);
  if (!count.within(device.max_cube_count)) {
    const Extent limit = device.max_cube_count;
    throw BlueprintError(cube_count, "{} runs at most {}x{}x{} cubes", device.id, limit.x, limit.y,
                         limit.z);
  }
  if (count.volume() < cubes || count.volume() - cubes > cubes + most_spare) {
    throw BlueprintError(cube_count, "the work needs {} cubes, and {} are too {}", cubes,
                         count.volume(), count.volume() < cubes ? "few" : "many");
  }

  const bool surplus = plan.slots() > items;
  const bool must_stay = blueprint.planes && device.planes && !device.planes->can_diverge;
  const IdleMode safe = must_stay ? IdleMode::mask : IdleMode::terminate;
  blueprint.idle = forced.idle.value_or(surplus ? safe : IdleMode::none);
  if (surplus && blueprint.idle == IdleMode::none) {
    throw BlueprintError(no_idle_mode, "{} of {} {}s have no work, so they need an idle mode",
                         plan.slots() - items, plan.slots(), name_of(blueprint.routine));
  }
  if (must_stay && blueprint.idle == IdleMode::terminate) {
    throw BlueprintError(divergent_planes, "the planes of {} can't end early; mask them",
                         device.id);
  }
}

}  // namespace

Shape ReducePlan::shape() const {
  return {blueprint.cube_size, blueprint.cube_count,
          blueprint.accumulators * work.tile * accumulator_bytes};
}

std::uint64_t ReducePlan::slots() const {
  return blueprint.cube_count.volume() * items_per_cube(blueprint);
}

std::uint64_t ReducePlan::sharers() const {
  return units_per_item(blueprint);
}

// Each choice is forced or inferred, and then validated either way.
ReducePlan plan_reduction(const Problem& problem, const DeviceProperties& device,
                          const Strategy& strategy) {
  validate(problem);
  ReducePlan plan{problem, geometry_of(problem), plan_cube(device, strategy)};
  plan.work = plan_work(plan, device);
  if (!strategy.forced.cube_count) plan.work.parts = parts_to_fill(plan, device);

  const bool even = divides_evenly(plan, device);
  plan.blueprint.bound_checks =
      strategy.forced.bound_checks.value_or(even ? BoundChecks::none : BoundChecks::mask);
  if (!even && plan.blueprint.bound_checks == BoundChecks::none) {
    throw BlueprintError(unchecked_bounds, "{} doesn't divide evenly, so it needs bound checks",
                         format_dims(problem.input.shape));
  }
  plan_cube_count(plan, device, strategy.forced);
  return plan;
}

}  // namespace cubeprobe
