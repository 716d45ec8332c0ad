// What the engine does with any target's cases.
#include "lib/base/error.hpp"
#include "probes/engine/run.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_machine.hpp"

namespace cubeprobe::probes {
namespace {

struct SimulatedTarget : Target {
  Simulation simulation{{{"only", {0}}}, [](Choice) { return 2.0; }};
  bool lost_a_cpu = false;

  Plan start(const Plan& plan, DeviceReport& /*device*/) override { return plan; }
  std::optional<Doubt> inspect() override {
    if (lost_a_cpu) throw Unavailable("a CPU was taken");
    return std::nullopt;
  }
  [[nodiscard]] Seconds now() const override { return simulation.now; }
  [[nodiscard]] Activity activity(const Plan& /*plan*/, const Step& /*step*/) const override {
    return {simulation.now};
  }

  // Runs three cases. The first throws `error`, and the second builds on the first.
  template <typename Thrown>
  std::vector<Result> run_after(const Thrown& error, const std::optional<GpuFacts>& gpu) {
    Plan plan{.machine = imagined_machine("pu:1"), .most_workers = 1, .gpu = gpu};
    const auto add = [&](const std::string& name, const Opener<OpenedSearch>& open) {
      plan.steps.push_back({.id = "cpu/test/" + name,
                            .what = {.result = {name}, .unit = "B/s", .method = Search{open}},
                            .space = {.shapes = {1}},
                            .allowance = {Seconds(0.1), {Seconds(0.2), Seconds(0.2)}}});
    };
    const auto sound = [this](Target&, const Earlier&) { return simulation.benchmark(); };
    add("first", [&](Target&, const Earlier&) -> Benchmark { throw error; });
    add("second", sound);
    plan.steps.back().what.depends_on = BuildsOn{"first"};
    plan.steps.back().depends_on = "cpu/test/first";
    add("third", sound);
    return run_plan(plan, *this, {}, {}, [](std::string_view, double) {}).results;
  }
};

TEST_CASE_METHOD(SimulatedTarget, "on any target an error fails one case, and the sweep goes on") {
  const auto gpu = GENERATE(std::optional<GpuFacts>(), std::optional(GpuFacts{}));
  const std::vector<Result> results = run_after(Unavailable("no memory"), gpu);
  CHECK(results.at(0).failure == Failure::unavailable);
  CHECK(results.at(0).reason == "no memory");
  CHECK(results.at(0).obstructed == !gpu);
  CHECK(results.at(1).reason == "it builds on first, which failed");
  CHECK(present(results.at(2).figures()).fastest.value == Approx(2));
}

TEST_CASE_METHOD(SimulatedTarget, "a failure's cause comes from its type, whatever its text says") {
  CHECK(run_after(Unavailable("wrong result: no"), {}).at(0).failure == Failure::unavailable);
  const Result wrong = run_after(WrongResult("a bad sum"), {}).at(0);
  CHECK(wrong.failure == Failure::wrong_result);
  CHECK(wrong.status == Status::failed);
  CHECK_FALSE((wrong.obstructed || wrong.figures));
}

TEST_CASE_METHOD(SimulatedTarget, "a case that is obstructed as it opens is skipped") {
  const Result result = run_after(Obstruction("no huge pages"), {}).at(0);
  CHECK((result.status() == Status::skipped && result.obstructed));
  CHECK(result.reason == "no huge pages");
}

TEST_CASE_METHOD(SimulatedTarget, "a budget is kept, and what doesn't fit is skipped") {
  const Seconds slowness(GENERATE(0.0, 0.013, 0.04, 0.09));
  Plan plan{
      .machine = imagined_machine("pu:1"), .most_workers = 1, .request = {.budget = Seconds(2)}};
  const auto open = [&](Target&, const Earlier&) {
    simulation.now += Seconds(5);  // Filling memory doesn't count.
    Benchmark slow = simulation.benchmark();
    slow.candidate = [&, make = slow.candidate](Choice choice) {
      const Candidate own = make(choice);
      return Candidate{[&, own](Seconds about) { return own.run(std::max(about, slowness)); },
                       own.verify};
    };
    return slow;
  };
  for (int step = 0; step < 20; ++step) {
    plan.steps.push_back(
        {.id = fmt::format("cpu/test/{}", step),
         .what = {.result = {std::to_string(step)}, .unit = "B/s", .method = Search{open}},
         .space = {.shapes = {1}},
         .allowance = allot(Seconds(0.1), 1, 1, std::nullopt)});
  }
  const Report report = run_plan(plan, *this, {}, {}, [](std::string_view, double) {});
  CHECK(report.search_time + report.measure_time <= Seconds(2.2));
  CHECK(simulation.now - Seconds(5) * std::floor(simulation.now / Seconds(5)) <= Seconds(2.25));
  CHECK(report.results.front().figures());
  const Result& last = report.results.back();
  CHECK(last.obstructed == (slowness > Seconds(0.02)));
  if (last.obstructed) CHECK_THAT(present(last.reason), mentions("raise --budget"));
}

TEST_CASE_METHOD(SimulatedTarget, "a target that has changed ends the sweep") {
  lost_a_cpu = true;
  CHECK_THROWS_AS(run_after(WrongResult("a bad sum"), {}), Unavailable);
}

}  // namespace
}  // namespace cubeprobe::probes
