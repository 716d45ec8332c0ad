#include <algorithm>

#include "kernels/compute/peak.hpp"
#include "lib/base/stats/summary.hpp"
#include "probes/curve/cpu.hpp"
#include "probes/engine/run_fixed_points.hpp"
#include "probes/support/cache_levels.hpp"
#include "probes/support/cpu/chase_buffer.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_machine.hpp"

namespace cubeprobe::probes {
namespace {

TEST_CASE("all of a curve's cycles fit in the memory of the largest, and share no word") {
  const Bytes largest = cycle_bytes(GENERATE(Bytes{256}, 9 * kib, 700 * kib, 1024 * kib));
  std::vector<std::pair<Bytes, Order>> wanted{{largest, Order::sequential}};
  for (const Bytes size : working_sets(largest)) wanted.emplace_back(size, Order::random);
  std::ranges::sort(wanted, std::greater{});
  std::vector<int> uses(largest / sizeof(std::uint64_t));
  for (const Cycle& cycle : packed_cycles(wanted)) {
    for (std::uint64_t step = 0; step < cycle.lines; ++step) ++uses.at(cycle.word_at(step));
  }
  CHECK(std::ranges::max(uses) == 1);
}

TEST_CASE("a chase that strays from its cycle is caught") {
  TestCpu cpu(2);
  const Cycle cycle{48};
  ChaseBuffer chase_buffer(cpu.device, std::nullopt, Pages::small, {cycle}, 1);
  CHECK(chase_buffer.chase(0, 1, std::chrono::microseconds(100)).work >= 64);
  // Relink the cycle so that it skips one line.
  std::array<std::uint64_t, 1> link{};
  chase_buffer.buffer().download<std::uint64_t>(cycle.word_at(8), link);
  chase_buffer.buffer().upload<std::uint64_t>(cycle.word_at(7), link);
  CHECK_THROWS_AS(chase_buffer.chase(0, 1, {}), WrongResult);
}

TEST_CASE("chains that leave out a step are caught") {
  TestCpu cpu(2);
  static const Chains sound = chains_for(ElementType::f32).front();
  Chains hasty = sound;
  hasty.loop = [](const ChainOperands& given) {
    ChainOperands operands = given;
    --operands.steps;
    return sound.loop(operands);
  };
  const auto wrong_runs = [&](const Chains& chains) {
    return Stopwatch(cpu.device)
        .run(*peak_kernel(chains, peak_operands(ElementType::f32)), {0, 1}, {})
        .at(1)
        .wrong;
  };
  CHECK(wrong_runs(sound) == 0);
  CHECK(wrong_runs(hasty) == 1);
}

TEST_CASE("a hot point tries each loop that may win there once, and avoids streams that alias") {
  const Isa isa = supported_isas().front();
  const std::vector<curve::LoopOption> loop_options{{{isa, 4}, 0, 4 * mib}, {{isa, 1}, mib}};
  const auto streams = [&](Bytes working_set, Bytes part, bool stores) {
    std::vector<unsigned> found;
    for (const LoopVariant& loop : curve::hot_loops(loop_options, working_set, part, stores)) {
      found.push_back(loop.streams);
    }
    return found;
  };
  CHECK(streams(64 * kib, 32 * kib, true) == std::vector{4U});
  CHECK(streams(48 * kib, 24 * kib, true) == std::vector{1U});
  CHECK(streams(48 * kib, 24 * kib, false) == std::vector{4U});
  CHECK(streams(2 * mib, 32 * kib, true) == std::vector{4U, 1U});
  CHECK(streams(2 * mib, 24 * kib, true) == std::vector{1U});
  CHECK(streams(8 * mib, 32 * kib, true) == std::vector{1U});
}

TEST_CASE("a worker that is preempted at the deadline doesn't lengthen the others' sample") {
  std::vector<Tally> tallies(384, {.elements = 5000, .elapsed_ns = 5'000'000});
  const double undisturbed = rate(sample_of(tallies, 1));
  tallies.back().elapsed_ns = 8'000'000;
  CHECK(rate(sample_of(tallies, 1)) == Approx(undisturbed).epsilon(0.002));
}

TEST_CASE("a rate of memory far above the read before it says that the machine changed") {
  const auto warnings = [](double rate, bool exceeds_cache) {
    Result result{.exceeds_cache = exceeds_cache, .outcome = Figures{.fastest = {.value = rate}}};
    set_against_read(result, Figures{.fastest = {.value = 100}});
    return result.warnings.size();
  };
  CHECK(warnings(160, true) == 1);
  CHECK(warnings(105, true) == 0);
  CHECK(warnings(160, false) == 0);
}

// Two points, at rates of 2 and 8.
struct SimulatedPoints {
  Plan plan{imagined_machine("pu:4"), 4, {}, MemorySpec{"small", 3}};
  Step step{.id = id_of("cpu/test/both"),
            .what = {.result = {"both"},
                     .unit = "B/s",
                     .method = FixedPoints{},
                     .extras = {{{"first"}}, {{"absent"}}}},
            .space = {.shapes = {4}},
            .allowance = {.measure = {.most = Seconds(1)}}};
  Simulation simulation{{{"slow"}, {"fast"}},
                        [](Choice choice) { return choice.variant == 0 ? 2.0 : 8.0; }};

  std::vector<Result> run(const Calibration& cached = {}) {
    const Benchmark benchmark = simulation.benchmark();
    const PointSet point_set{{{1, benchmark.candidate({1, 0})}, {1, benchmark.candidate({1, 1})}},
                             [](std::span<const double> figures) {
                               return std::vector<Reading>{
                                   {every_point(figures), {1, 3}, "v"},
                                   {{0}, {1}, fmt::format("{:.2f}", figures[0])},
                                   {.no_figure = NoFigure{Cause::not_applicable, "not here"}}};
                             }};
    return run_fixed_points(plan, step, point_set, cached,
                            {simulation.clock(), [] { return Activity{}; }})
        .results;
  }
};

TEST_CASE_METHOD(SimulatedPoints,
                 "a point set gives a result for each reading, set against the bus") {
  const std::vector<Result> results = run({{id_of("cpu/test/both"), {.fastest = {2, "v"}}}});
  const Figures both = present(results.at(0).figures());
  CHECK(both.fastest.value == Approx(4));
  CHECK(both.fastest.cpus == std::vector<CpuId>{1, 3});
  CHECK(both.source == Source::cache);
  CHECK(both.bus_rate == 3);
  CHECK_THAT(results.at(0).warnings.at(0), mentions("Suspect"));
  CHECK(results.at(1).id == id_of("cpu/test/first"));
  CHECK(present(results.at(1).figures()).source == Source::search);
  CHECK(results.at(1).warnings.empty());
  CHECK(results.at(2).status() == Status::skipped);
}

TEST_CASE_METHOD(SimulatedPoints,
                 "a point set of under three rounds is brief, however long they took") {
  step.allowance.measure.most = {};
  Seconds now{};
  const FixedPoint slow{1,
                        {[&](Seconds about) {
                           now += Seconds(1);
                           return Sample{1, about};
                         },
                         [] {}}};
  const PointSet point_set{{slow}, [](auto) { return std::vector<Reading>(3, {{0}, {0}}); }};
  const Instruments instruments{[&] { return now; }, [] { return Activity{}; }};
  CHECK(present(run_fixed_points(plan, step, point_set, {}, instruments).results[0].figures())
            .provisional);
}

TEST_CASE_METHOD(SimulatedPoints, "every rate of memory on a curve is set against the bus") {
  const auto suspect = [&](bool hot, double first, double last) {
    step.what.result.description.kind = hot ? ResultKind::cache : ResultKind::memory;
    Result result = unmeasured(step).front();
    const Series curve{.points = {{1, first}, {2, last}}};
    add_quality(result, {.fastest = {.value = 1}, .charts = {.series = curve}}, {}, {}, plan, step);
    return present(result.figures()).above_bus;
  };
  CHECK(suspect(false, 4, 1));
  CHECK(suspect(true, 9, 4));
  CHECK_FALSE(suspect(true, 9, 2));
  step.what.workers = ChosenWorkers{{0}, true};
  CHECK_FALSE(suspect(false, 4, 4));
}

TEST_CASE_METHOD(SimulatedPoints,
                 "a point set of times gives the inverse, and one wrong point fails it") {
  step.what.unit = "s";
  const Figures first = present(run().at(1).figures());
  CHECK(first.fastest.value == Approx(0.5));
  CHECK(first.fastest.variant == "0.50");
  CHECK_FALSE(first.bus_rate);
  simulation.faulty_variant = 1;
  CHECK_THROWS_AS(run(), WrongResult);
}

}  // namespace
}  // namespace cubeprobe::probes
