#include "probes/support/passes.hpp"

#include <algorithm>

#include "kernels/reduce/reduction.hpp"
#include "probes/engine/plan.hpp"
#include "probes/reduce/first_touch.hpp"
#include "probes/reduce/known_tensor.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {
namespace {

TEST_CASE("a known tensor accepts the right outputs, and finds stale ones and a skipped element") {
  TestCpu cpu(2);
  const auto op = static_cast<ReduceOp>(GENERATE(range(0, 8)));
  for (const ElementType type : reducible_types) {
    for (const std::size_t axis : {0U, 1U, 2U}) {
      CAPTURE(name_of(op), name_of(type), axis);
      const Problem problem{op, type, contiguous({3, 1100, 9}), axis};
      const auto buffer =
          cpu.device.allocate(reduce::KnownTensor::buffer_bytes(problem), std::nullopt);
      reduce::KnownTensor tensor(problem, *buffer, cpu.pools);
      const auto reduce = [&](std::uint64_t left_out) {
        Problem done = problem;
        done.input.shape[axis] -= left_out;
        const ReducePlan plan = plan_reduction(done, cpu.device.properties(), {});
        Launcher launcher(cpu.device);
        bind_reduction(launcher, plan, *buffer, 0, *buffer, tensor.output_offset());
        launcher.launch(*reduce_kernel(plan, {supported_isas().front()}), plan.shape());
      };
      CHECK(tensor.fault_of([] {}));
      CHECK(tensor.fault_of([&] { reduce(1); }));
      const reduce::KnownTensor::Sentinel last{problem.outputs() - 2, problem.length() - 1};
      for (const std::uint64_t left_out : {0U, 1U}) {
        tensor.plant(last);
        reduce(left_out);
        CHECK(tensor.remove(last).has_value() == (left_out == 1));
      }
      CHECK(tensor.fault_of([&] { reduce(0); }) == std::nullopt);
      tensor.plant(last);
      CHECK(tensor.remove(last));
    }
  }
}

TEST_CASE("a tensor's pages are first touched in the order in which its reduction reads them") {
  const auto order = [](const Dims& shape, std::size_t axis, std::size_t nodes) {
    return reduce::first_touch_for({ReduceOp::sum, ElementType::f32, contiguous(shape), axis},
                                   nodes, 2 * mib);
  };
  CHECK(order({64, 1 << 22}, 0, 2) == reduce::FirstTouch::by_columns);
  CHECK(order({1 << 16, 4096}, 0, 2) == reduce::FirstTouch::by_rows);
  CHECK(order({64, 1 << 22}, 0, 1) == reduce::FirstTouch::end_to_end);
  CHECK(order({64, 1 << 22}, 1, 2) == reduce::FirstTouch::end_to_end);
  CHECK(order({64, 1024, 4096}, 1, 2) == reduce::FirstTouch::end_to_end);
}

TEST_CASE("each order of first touch reaches every page of the tensor") {
  TestCpu cpu(4);
  const Problem problem{ReduceOp::sum, ElementType::f32, contiguous({2, 3, 1 << 20}), 1};
  for (const reduce::FirstTouch order :
       {reduce::FirstTouch::by_columns, reduce::FirstTouch::by_rows}) {
    const auto buffer = cpu.device.allocate(24 * mib, std::nullopt);
    std::vector<std::byte> bytes(buffer->size());
    reduce::touch_first(cpu.pools, *buffer, problem, order).download<std::byte>(0, bytes);
    CHECK(std::ranges::count(bytes, poison_byte) == 24 * mib / (4 * kib));
  }
}

TEST_CASE("every candidate of the tensor, tiled and launch probes passes its checks") {
  TestCpu cpu(4);
  Request request{.probes = {"reduce", "tiled", "launch"}};
  request.reductions = {.ops = {ReduceOp::mean, ReduceOp::argmax}};
  SECTION("flat") {
    request.size = 300 * kib;
  }
  SECTION("shaped") {
    request.probes = {"reduce"};
    request.reductions.shapes = {{1}, {251, 2, 502}};
    request.reductions.axes = {0, -1};
  }
  const Plan plan = make_plan(cpu.machine, request);
  HostContext context(cpu.pool, cpu.machine.topology.cpus, {});
  for (const Step& step : plan.steps) {
    if (step.yardstick) continue;
    const Benchmark benchmark = std::get<Search>(step.what.method).open(context, {}).benchmark;
    const auto* const fixed = std::get_if<FirstWorkers>(&step.what.workers);
    for (std::size_t variant = 0; variant < benchmark.variants.size(); ++variant) {
      CAPTURE(step.id.text(), benchmark.variants[variant].name);
      const Candidate candidate =
          benchmark.candidate({fixed == nullptr ? 1 + variant % 4 : fixed->count, variant});
      CHECK_NOTHROW(candidate.verify());
      const double work = candidate.run(Seconds::zero()).work;
      if (step.id.probe == "reduce")
        CHECK(work == static_cast<double>(step.what.layout.footprint()));
      CHECK(std::ranges::count(benchmark.variants, benchmark.variants[variant].name,
                               &Variant::name) == 1);
    }
  }
}

}  // namespace
}  // namespace cubeprobe::probes
