#include "kernels/reduce/planner.hpp"

#include <random>

#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "support/catch.hpp"

namespace cubeprobe {
namespace {

DeviceProperties gpu(std::optional<Planes> planes, Extent cubes = {INT32_MAX, 65535, 65535}) {
  return {.id = "gpu",
          .usual_cube_units = 256,
          .max_cube_units = 1024,
          .max_cube_size = {1024, 1024, 64},
          .max_cube_count = cubes,
          .max_shared_bytes = 48 * kib,
          .planes = planes,
          .vector_bytes = 16};
}

DeviceProperties warps() {
  return gpu(Planes{32, 32});
}
// Its planes must stay in step, and it runs so few cubes each way that y and z are needed.
DeviceProperties lockstep() {
  return gpu(Planes{64, 64, false}, {7, 50, 1U << 20U});
}
DeviceProperties varying() {
  return gpu(Planes{8, 32});
}

Problem sum_of(const Dims& shape, std::size_t axis) {
  return {ReduceOp::sum, ElementType::f32, contiguous(shape), axis};
}

std::optional<BlueprintFault> fault_of(const DeviceProperties& device, const Strategy& strategy) {
  try {
    plan_reduction(sum_of({1001, 999}, 1), device, strategy);
    return std::nullopt;
  } catch (const BlueprintError& error) {
    return error.fault();
  }
}

TEST_CASE("the strides choose the vectorization") {
  const auto of = [](const Dims& strides, std::size_t axis) {
    return geometry_of({.input = {{4, 5, 6}, strides}, .axis = axis}).vectorization;
  };
  CHECK(of({30, 6, 1}, 2) == Vectorization::parallel);
  CHECK(of({30, 6, 1}, 1) == Vectorization::perpendicular);
  CHECK(of({1, 4, 20}, 0) == Vectorization::parallel);
  CHECK(of({1, 4, 20}, 2) == Vectorization::perpendicular);
  CHECK(of({60, 12, 2}, 2) == Vectorization::none);
  CHECK(geometry_of(sum_of({4, 5, 6}, 0)).output.shape == Dims{30});
}

TEST_CASE("every inferred blueprint has a place for each output, and is valid when forced") {
  const std::uint32_t seed = GENERATE(range(0U, 300U));
  std::mt19937_64 random(seed);
  Dims shape(1 + random() % 3);
  for (std::uint64_t& extent : shape) {
    extent = random() % 2 == 0 ? std::uint64_t{1} << random() % 13 : 1 + random() % 3000;
  }
  Problem problem = sum_of(shape, random() % shape.size());
  problem.type = reducible_types.at(seed % reducible_types.size());
  for (const DeviceProperties& device :
       {cpu_properties(1 + seed), warps(), lockstep(), varying(), gpu({})}) {
    const bool fixed = device.planes && device.planes->least_size == device.planes->most_size;
    for (const Routine routine : {Routine::unit, Routine::plane, Routine::cube}) {
      if (routine == Routine::plane && !fixed) continue;
      CAPTURE(seed, device.id, routine);
      const ReducePlan plan = plan_reduction(problem, device, {routine});
      const auto& [made, planes, size, accumulators, checks, count, idle] = plan.blueprint;
      const std::uint64_t width = plan.geometry.output.shape.back();
      CHECK(plan.work.tiles == problem.outputs() / width * divide_up(width, plan.work.tile));
      CHECK(plan.slots() * plan.work.batch >= plan.work.tiles);
      CHECK((idle == IdleMode::none) == (plan.slots() == plan.work.items()));
      CHECK(planes == (fixed && routine != Routine::unit));
      CHECK((device.takes_cube(size) && count.within(device.max_cube_count) &&
             plan.shape().shared_bytes <= device.max_shared_bytes));
      CHECK_NOTHROW(plan_reduction(problem, device,
                                   {made, {planes, size, accumulators, checks, count, idle}}));
    }
  }
}

TEST_CASE("a GPU's cube has an accumulator for each plane, or for each unit") {
  const Problem problem = sum_of({4096, 4096}, 1);
  const Blueprint with = plan_reduction(problem, warps(), {Routine::cube}).blueprint;
  CHECK(with.cube_size == Extent{32, 8, 1});
  CHECK(with.accumulators == 8);
  CHECK(with.cube_count == Extent{4096, 1, 1});
  CHECK(plan_reduction(problem, varying(), {Routine::cube}).blueprint.accumulators == 256);
  CHECK(plan_reduction(problem, warps(), {Routine::plane}).blueprint.cube_count.x == 512);
  CHECK(plan_reduction(sum_of({4096, 4096}, 0), warps(), {}).blueprint.cube_count.x == 4);
}

TEST_CASE("bounds are checked only where the work doesn't divide evenly") {
  const auto checks = [](const Dims& shape, std::size_t axis, Routine routine) {
    return plan_reduction(sum_of(shape, axis), warps(), {routine}).blueprint.bound_checks;
  };
  CHECK(checks({5, 1024}, 1, Routine::cube) == BoundChecks::none);
  CHECK(checks({5, 1028}, 1, Routine::cube) == BoundChecks::mask);
  CHECK(checks({5, 128}, 1, Routine::plane) == BoundChecks::none);
  CHECK(checks({5, 132}, 1, Routine::plane) == BoundChecks::mask);
  CHECK(checks({5, 132}, 1, Routine::unit) == BoundChecks::none);
  CHECK(checks({5, 132}, 0, Routine::unit) == BoundChecks::none);
  CHECK(checks({5, 133}, 0, Routine::unit) == BoundChecks::mask);
}

TEST_CASE("cubes spread over x, y and z, and surplus ones end or are masked") {
  const Blueprint masked =
      plan_reduction(sum_of({1001, 64}, 1), lockstep(), {Routine::cube}).blueprint;
  CHECK(masked.cube_count == Extent{7, 48, 3});
  CHECK(masked.idle == IdleMode::mask);
  CHECK(plan_reduction(sum_of({1001, 64}, 1), warps(), {Routine::plane}).blueprint.idle ==
        IdleMode::terminate);
  CHECK(plan_reduction(sum_of({5 * gib, 2}, 1), warps(), {Routine::cube}).blueprint.cube_count.y ==
        3);
}

TEST_CASE("each way to force a wrong blueprint has its own error") {
  using enum BlueprintFault;
  using enum Routine;
  CHECK(fault_of(cpu_properties(4), {plane}) == planes_unavailable);
  CHECK(fault_of(gpu({}), {cube, {.planes = true}}) == planes_unavailable);
  CHECK(fault_of(varying(), {plane}) == planes_unavailable);
  CHECK(fault_of(warps(), {plane, {.planes = false}}) == planes_misused);
  CHECK(fault_of(warps(), {unit, {.cube_size = Extent{64, 64}}}) == cube_size);
  CHECK(fault_of(warps(), {cube, {.cube_size = Extent{16, 4}}}) == cube_width);
  CHECK(fault_of(warps(), {cube, {.cube_size = Extent{32, 4}, .accumulators = 128}}) ==
        accumulator_count);
  CHECK(fault_of(warps(),
                 {cube, {.planes = false, .cube_size = Extent{32, 4}, .accumulators = 128}}) ==
        std::nullopt);
  CHECK(fault_of(cpu_properties(4), {cube, {.accumulators = 3}}) == accumulator_count);
  CHECK(fault_of(warps(), {unit, {.bound_checks = BoundChecks::none}}) == unchecked_bounds);
  CHECK(fault_of(warps(), {cube, {.cube_count = Extent{1000}}}) == cube_count);
  CHECK(fault_of(warps(), {cube, {.cube_count = Extent{3000}}}) == cube_count);
  CHECK(fault_of(gpu({}, {10, 10, 10}), {cube}) == cube_count);
  CHECK(fault_of(warps(), {cube, {.cube_count = Extent{501, 2}, .idle = IdleMode::none}}) ==
        no_idle_mode);
  CHECK(fault_of(lockstep(), {cube, {.idle = IdleMode::terminate}}) == divergent_planes);
  DeviceProperties cramped = gpu({});
  cramped.max_shared_bytes = kib;
  CHECK(fault_of(cramped, {cube}) == shared_memory);
}

TEST_CASE("a bad problem is refused with its cause") {
  CHECK_THROWS_WITH(validate(sum_of({4, 5}, 2)), mentions("axis 2 is out of range"));
  CHECK_THROWS_WITH(validate(sum_of({}, 0)), mentions("at least one extent"));
  CHECK_THROWS_WITH(validate(sum_of({4 * gib, 4 * gib}, 0)), mentions("overflows"));
  CHECK_THROWS_WITH(validate({.input = {{3}, {UINT64_MAX / 2 + 1}}}), mentions("overflows"));
  CHECK_THROWS_WITH(validate({ReduceOp::max, ElementType::f32, contiguous({0})}),
                    mentions("empty axis"));
}

}  // namespace
}  // namespace cubeprobe
