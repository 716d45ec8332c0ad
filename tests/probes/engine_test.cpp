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
  std::optional<Caution> inspect() override {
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
      plan.steps.push_back({.id = {"cpu", "test", name},
                            .what = {.result = {name}, .unit = "B/s", .method = Search{open}},
                            .space = {.shapes = {1}},
                            .allowance = {Seconds(0.1), {Seconds(0.2), Seconds(0.2)}}});
    };
    const auto sound = [this](Target&, const Earlier&) { return simulation.benchmark(); };
    add("first", [&](Target&, const Earlier&) -> Benchmark { throw error; });
    add("second", sound);
    plan.steps.back().what.depends_on = BuildsOn{"first"};
    plan.steps.back().depends_on = id_of("cpu/test/first");
    add("third", sound);
    return run_plan(plan, *this, {}, {}, [](std::string_view, double) {}).results;
  }
};

TEST_CASE_METHOD(SimulatedTarget, "on any target an error fails one case, and the sweep goes on") {
  const auto gpu = GENERATE(std::optional<GpuFacts>(), std::optional(GpuFacts{}));
  const std::vector<Result> results = run_after(Unavailable("no memory"), gpu);
  CHECK(results.at(0).has_cause(gpu ? Cause::device_error : Cause::refused));
  CHECK(results.at(0).reason() == "no memory");
  CHECK(is_obstructed(results.at(0)) == !gpu);
  CHECK(results.at(1).reason() == "it builds on first, which failed");
  CHECK(present(results.at(2).figures()).fastest.value == Approx(2));
}

TEST_CASE_METHOD(SimulatedTarget, "a failure's cause comes from its type, whatever its text says") {
  CHECK(run_after(Unavailable("wrong result: no"), {}).at(0).has_cause(Cause::refused));
  const Result wrong = run_after(WrongResult("a bad sum"), {}).at(0);
  CHECK(wrong.has_cause(Cause::wrong_result));
  CHECK(wrong.status() == Status::failed);
  CHECK_FALSE((is_obstructed(wrong) || wrong.figures() != nullptr));
}

TEST_CASE_METHOD(SimulatedTarget, "a case that is obstructed as it opens is skipped") {
  const Result result = run_after(Withheld("no huge pages"), {}).at(0);
  CHECK((result.status() == Status::skipped && is_obstructed(result)));
  CHECK(result.reason() == "no huge pages");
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
        {.id = {"cpu", "test", std::to_string(step)},
         .what = {.result = {std::to_string(step)}, .unit = "B/s", .method = Search{open}},
         .space = {.shapes = {1}},
         .allowance = allot(Seconds(0.1), 1, 1, std::nullopt)});
  }
  const Report report = run_plan(plan, *this, {}, {}, [](std::string_view, double) {});
  CHECK(report.search_time + report.measure_time <= Seconds(2.2));
  CHECK(simulation.now - Seconds(5) * std::floor(simulation.now / Seconds(5)) <= Seconds(2.25));
  CHECK(report.results.front().figures());
  const Result& last = report.results.back();
  CHECK(is_obstructed(last) == (slowness > Seconds(0.02)));
  if (is_obstructed(last)) CHECK_THAT(last.reason(), mentions("raise --budget"));
}

// An hour's soak of two phases, at rates of 4 and 6, and of one sensor that reads the time.
struct SimulatedSoak : SimulatedTarget {
  static constexpr Seconds hour{3600};
  Seconds stop_at = Seconds::max();
  Seconds wrong_at = Seconds::max();  // When the second phase gives a wrong result.
  Seconds busy_until{};
  Seconds pause_at = Seconds::max();  // When the process is frozen for an hour.
  std::vector<Seconds> interim_times;

  std::optional<Caution> inspect() override {
    if (now() >= busy_until) return SimulatedTarget::inspect();
    return Caution{"Another job ran.", {Doubt::busy}};
  }

  Phase phase_at(double rate) {
    return {.run = [=, this](Seconds about) {
      const Seconds start = std::exchange(simulation.now, simulation.now + about);
      if (now() > pause_at) {
        pause_at = Seconds::max();
        simulation.now += hour;
      }
      if (rate == 6 && now() > wrong_at) throw WrongResult("a bad sum");
      return Sample{rate * about.count(), now() - start};
    }};
  }

  Report soak() {
    Plan plan = make_plan(imagined_machine("pu:1"), {.size = mib, .duration = hour});
    const Sensor clock{[this] { return now().count(); }};
    const Sensor missing{[] { return std::nullopt; }, "no sensor"};
    plan.steps.at(0).what.method = Timeline{[&](Target&, const Earlier&) {
      return OpenedTimeline{.phases = {phase_at(4), phase_at(6)}, .sensors = {clock, missing}};
    }};
    return run_plan(
        plan, *this, {}, {}, [](std::string_view, double) {},
        {[this] { return now() > stop_at; },
         [this](const Report& so_far) { interim_times.push_back(so_far.measure_time); }});
  }
};

TEST_CASE_METHOD(SimulatedSoak, "a timeline gives each phase's rate over its whole time") {
  const Report report = soak();
  CHECK(report.measure_time == hour);
  CHECK(now() < hour + Seconds(1));
  for (const std::size_t phase : {0U, 1U}) {
    const Figures figures = present(report.results.at(phase).figures());
    CHECK(figures.value() == Approx(phase == 0 ? 4 : 6));
    CHECK(figures.doubts.empty());
    CHECK(present(figures.charts.series).points.back().x > 3550);
  }
  CHECK(present(report.results.at(2).figures()).value() == Approx(1800).epsilon(0.02));
  CHECK(report.results.at(3).reason() == "no sensor");
}

TEST_CASE_METHOD(SimulatedSoak, "a timeline that is stopped keeps its figures, and its true time") {
  stop_at = Seconds(100);
  const Report report = soak();
  CHECK(now() < stop_at + Seconds(1));
  CHECK(report.measure_time <= stop_at);
  CHECK(present(report.results.at(1).figures()).value() == Approx(6));
}

TEST_CASE_METHOD(SimulatedSoak, "a timeline makes up the time for which it was frozen") {
  pause_at = Seconds(100);
  const Report report = soak();
  CHECK(report.measure_time == hour);
  CHECK(now() > 2 * hour - Seconds(2));
  CHECK(present(report.results.at(0).figures()).value() == Approx(4));
  CHECK(present(report.results.at(1).figures()).value() == Approx(6));
  CHECK_THAT(report.results.at(0).warnings.back(), mentions("suspended for"));
}

TEST_CASE_METHOD(SimulatedSoak,
                 "a timeline reports what it has about every minute, and never as whole") {
  soak();
  CHECK(interim_times.size() >= 60);
  CHECK(interim_times.front() < Seconds(30));
  CHECK(interim_times.back() < hour);
}

TEST_CASE_METHOD(SimulatedSoak, "a wrong result ends a timeline, and fails only its own phase") {
  wrong_at = Seconds(100);
  const Report report = soak();
  CHECK(now() < wrong_at + Seconds(11));
  CHECK(report.results.at(0).figures() != nullptr);
  CHECK(report.results.at(1).has_cause(Cause::wrong_result));
}

TEST_CASE_METHOD(SimulatedSoak, "a timeline that loses a CPU ends, and keeps every figure") {
  lost_a_cpu = true;
  const Report report = soak();
  CHECK(now() < Seconds(21));
  CHECK((report.results.at(0).figures() != nullptr && report.results.at(1).figures() != nullptr));
  CHECK(report.results.back().id.text() == "cpu/soak/workers");
  CHECK(report.results.back().has_cause(Cause::refused));
}

TEST_CASE_METHOD(SimulatedSoak, "a timeline is doubted only if over a tenth of it was disturbed") {
  busy_until = Seconds(GENERATE(300, 500));
  const Report report = soak();
  CHECK(doubts_in(report).has(Doubt::busy) == (busy_until > hour / 10));
}

TEST_CASE_METHOD(SimulatedTarget, "a target that has changed ends the sweep") {
  lost_a_cpu = true;
  CHECK_THROWS_AS(run_after(WrongResult("a bad sum"), {}), Unavailable);
}

}  // namespace
}  // namespace cubeprobe::probes
