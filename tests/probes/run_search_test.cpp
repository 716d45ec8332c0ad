#include "probes/engine/run_search.hpp"

#include <algorithm>

#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_machine.hpp"

namespace cubeprobe::probes {
namespace {

// Eight CPUs, of which three saturate. The second variant is twice as fast as the first.
struct SimulatedSweep {
  Plan plan = make_plan(imagined_machine("l3:2 core:4 pu:1"),
                        {.probes = {"bandwidth"}, .accesses = {"copy"}});
  double speed = 1;
  double load = 0;
  Simulation simulation{{{"plain", {0}, true}, {"nt", {1}}}, [this](Choice choice) {
                          const std::size_t workers = std::min<std::size_t>(choice.workers, 3);
                          return speed * static_cast<double>(workers * (1 + choice.variant));
                        }};

  Outcome run(const std::optional<CacheEntry>& cached = {}, Seconds search = Seconds(1)) {
    const auto activity = [this] { return Activity{simulation.now, simulation.now * load}; };
    return run_search(plan, plan.steps.at(0), simulation.benchmark(), cached, search,
                      {simulation.clock(), activity});
  }
  static CacheEntry entry_of(const Outcome& first) {
    return present(updated_entry(std::nullopt, first.results.front(), Trust({}), {}, "then"));
  }
};

TEST_CASE_METHOD(SimulatedSweep,
                 "a search finds the fastest, saturating and ordinary-store configurations") {
  const Result result = run().results.front();
  const Figures figures = present(result.figures());
  CHECK(result.warnings.empty());
  CHECK(figures.source == Source::search);
  CHECK(figures.value() == Approx(6));
  CHECK(figures.fastest.variant == "nt");
  CHECK(figures.fastest.cpus.size() == 8);
  CHECK(figures.saturating().cpus == std::vector<CpuId>{0, 4, 1});
  CHECK(figures.saturation_reached());
  CHECK(present(figures.ordinary_stores()).value == Approx(3));
  CHECK_FALSE(figures.provisional);
}

TEST_CASE_METHOD(SimulatedSweep,
                 "a cached configuration skips the search, and is measured afresh") {
  const Outcome first = run();
  speed = 0.5;
  simulation.verified.clear();
  simulation.sampled.clear();
  const Outcome second = run(entry_of(first));
  const Figures figures = present(second.results.front().figures());
  CHECK(second.search_time == Seconds::zero());
  CHECK(figures.source == Source::cache);
  CHECK(figures.value() == Approx(3));
  CHECK(figures.sampling.count == present(first.results.front().figures()).sampling.count);
  CHECK(figures.shapes().size() == present(first.results.front().figures()).shapes().size());
  CHECK(figures.saturation_reached());
  CHECK(simulation.verified == simulation.sampled);
}

TEST_CASE_METHOD(SimulatedSweep, "a brief measurement is flagged, and replaces no cached figure") {
  const CacheEntry entry = entry_of(run());
  plan.steps.at(0).allowance.measure = {Seconds(0.01), Seconds(0.02)};
  const Result again = run(entry).results.front();
  CHECK_THAT(again.warnings.at(0), mentions("too short a measurement to cache"));
  CHECK_FALSE(updated_entry(entry, again, Trust({}), {}, "now"));
  CHECK(present(run().results.front().figures()).provisional);
}

TEST_CASE_METHOD(SimulatedSweep, "a cached knee gives way to what is clearly measured now") {
  CacheEntry entry = entry_of(run());
  entry.saturating = entry.fastest;
  const Figures figures = present(run(entry).results.front().figures());
  CHECK(figures.saturating().cpus.size() == 3);
  CHECK(figures.saturation_reached());
}

TEST_CASE_METHOD(SimulatedSweep,
                 "a level rate is not called rising, even if its knee stays cached") {
  CacheEntry entry = entry_of(run());
  entry.saturating = entry.fastest;
  plan.steps.at(0).allowance.measure = {};  // One round is no clear evidence.
  const Figures figures = present(run(entry).results.front().figures());
  CHECK(figures.saturating().workers == 8);
  CHECK(figures.saturation_reached());
}

TEST_CASE_METHOD(SimulatedSweep, "a result in seconds is the time for one piece of work") {
  plan.steps.at(0).what.unit = "s";
  const Figures figures = present(run().results.front().figures());
  CHECK(figures.value() == Approx(1.0 / 6));
  CHECK(figures.peak() == Approx(1.0 / 6));
}

TEST_CASE_METHOD(SimulatedSweep, "a cached variant that this build lacks is searched for again") {
  CacheEntry entry = entry_of(run());
  entry.fastest.variant = "gone";
  CHECK(present(run(entry).results.front().figures()).source == Source::search);
}

TEST_CASE_METHOD(SimulatedSweep,
                 "a search that was busy or cut short is provisional, and says why") {
  const Result hurried = run({}, Seconds(0.003)).results.front();
  CHECK(present(hurried.figures()).provisional);
  CHECK_THAT(hurried.warnings.at(0), mentions("--budget"));
  load = 1;
  const Result busy = run().results.front();
  CHECK(present(busy.figures()).provisional);
  CHECK_THAT(busy.warnings.at(0), mentions("busy"));
}

TEST_CASE_METHOD(SimulatedSweep,
                 "the ordinary-store figure follows when measurement changes the fastest") {
  // The counters are read again when the search ends, and from then on two workers are fastest.
  int readings = 0;
  Simulation fickle({{"plain", {0}, true}, {"nt", {1}}}, [&](Choice choice) {
    const std::size_t workers = readings > 1 && choice.workers == 2 ? 20 : choice.workers;
    return static_cast<double>(workers * (1 + choice.variant));
  });
  const auto activity = [&] {
    ++readings;
    return Activity{fickle.now};
  };
  const Outcome outcome = run_search(plan, plan.steps.at(0), fickle.benchmark(), {}, Seconds(1),
                                     {fickle.clock(), activity, {.spare_time = Seconds(1)}});
  const Figures figures = present(outcome.results.front().figures());
  CHECK(figures.fastest.workers == 2);
  CHECK(present(figures.ordinary_stores()).workers == 2);
  CHECK(present(figures.ordinary_stores()).value == Approx(figures.value() / 2));
}

TEST_CASE_METHOD(SimulatedSweep, "a quiet search doesn't hide a load during the measurement") {
  const Seconds searching = run().search_time;
  const Seconds start = simulation.now;
  // By the counters, the search takes ten seconds more.
  const auto activity = [&] {
    const Seconds spent = simulation.now - start;
    return Activity{spent > Seconds{} ? spent + Seconds(10) : spent,
                    std::max(spent - searching, Seconds{})};
  };
  const Outcome late = run_search(plan, plan.steps.at(0), simulation.benchmark(), {}, Seconds(1),
                                  {simulation.clock(), activity});
  CHECK_THAT(late.results.front().warnings.at(0), mentions("busy"));
}

TEST_CASE_METHOD(SimulatedSweep, "a wrong result in any variant ends the search with no figure") {
  simulation.faulty_variant = GENERATE(0U, 1U);
  CHECK_THROWS_AS(run(), WrongResult);
}

}  // namespace
}  // namespace cubeprobe::probes
