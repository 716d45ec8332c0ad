#include <random>

#include "lib/base/stats/steps.hpp"
#include "lib/io/words/changes.hpp"
#include "support/catch.hpp"
#include "support/reports.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("spikes that move a median are no step, and five runs on a new level are one") {
  const std::array spiky{170.0, 172.0, 172.0, 174.0, 169.0, 172.0, 235.0, 193.0, 172.0, 237.0};
  CHECK(stats::find_steps(spiky, 0.05).empty());
  const std::array stepped{170.0, 172.0, 172.0, 174.0, 169.0, 192.0, 195.0, 193.0, 192.0, 197.0};
  CHECK(stats::find_steps(stepped, 0.05).size() == 1);
}

TEST_CASE("a step comes with what changed at that time") {
  std::vector<Report> runs = quiet_runs(60, 86400);
  for (std::size_t at = 0; at < runs.size(); ++at) {
    runs[at].labels["commit"] = fmt::format("c{}", at);
    runs[at].devices.front().conditions.kernel = at < 41 ? "6.1" : "6.8";
    runs[at].devices.front().conditions.firmware = at < 10 ? "1.0" : "2.0";
    if (at >= 40) figures_of(runs[at]).fastest.value *= 0.9;
  }
  std::ranges::reverse(runs);
  const std::vector<HistoryStep> steps = steps_in(runs, {});
  REQUIRE(steps.size() == 1);
  CHECK_THAT(words::of(steps.front()),
             mentions("then: kernel from 6.1 to 6.8; label commit from c39 to c40."));
  CHECK_THAT(words::of(steps.front()), mentions("r0 -10%"));
}

// `count` runs whose level is `shape(run)`, with this much noise.
template <typename Shape>
std::vector<stats::Step> steps_of(std::size_t count, double noise, unsigned seed, Shape shape) {
  std::mt19937 random(seed);
  std::normal_distribution<double> chance;
  std::vector<double> values;
  while (values.size() < count)
    values.push_back(shape(static_cast<double>(values.size())) * std::exp(noise * chance(random)));
  return stats::find_steps(values, 0.05);
}

TEST_CASE("a level that is too short is no step yet, and is never blamed on an earlier run") {
  const unsigned seed = GENERATE(range(0U, 20U));
  // With more noise, one series in thirty has a small false step, whatever its levels.
  const double noise = GENERATE(0.0, 0.01, 0.02);
  for (const double first : {56.0, 57.0, 59.0}) {
    CHECK(steps_of(60, noise, seed, [&](double run) { return run < first ? 1 : 0.5; }).empty());
    CHECK(
        steps_of(60, noise, seed, [&](double run) { return run < 60 - first ? 1 : 0.5; }).empty());
  }
  CHECK(steps_of(60, noise, seed, [](double run) {
          return run >= 30 && run < 34 ? 0.5 : 1;
        }).empty());
  const auto steps = steps_of(60, noise, seed, [](double run) { return run < 55 ? 1 : 0.5; });
  REQUIRE(steps.size() == 1);
  CHECK((steps.front().first == 55 && !steps.front().is_gradual()));
}

TEST_CASE("a steady loss is one gradual decline, of its real size") {
  const unsigned seed = GENERATE(range(0U, 10U));
  const double noise = GENERATE(0.0, 0.003, 0.01, 0.03);
  const double loss = GENERATE(0.25, 0.4, 0.6);
  CAPTURE(seed, noise, loss);
  const auto steps = steps_of(365, noise, seed, [&](double run) { return 1 - loss * run / 364; });
  REQUIRE(steps.size() == 1);
  CHECK(steps.front().is_gradual());
  CHECK(steps.front().after / steps.front().before == Approx(1 - loss).margin(0.04));
}

TEST_CASE("a decline that begins late has no step, and hides none") {
  const unsigned seed = GENERATE(range(0U, 10U));
  const auto decline = [](double run) { return 1 - 0.003 * std::max(0.0, run - 200); };
  const auto alone = steps_of(300, 0.01, seed, decline);
  REQUIRE(alone.size() == 1);
  CHECK(alone.front().is_gradual());
  auto with_step =
      steps_of(300, 0.01, seed, [&](double run) { return decline(run) * (run < 250 ? 1 : 0.8); });
  std::erase_if(with_step, [](const stats::Step& step) { return step.is_gradual(); });
  REQUIRE(with_step.size() == 1);
  CHECK(with_step.front().first == 250);
}

TEST_CASE("a step, and then a few runs that are far slower, is no gradual decline") {
  const auto steps = steps_of(60, 0.01, GENERATE(range(0U, 10U)), [](double run) {
    if (run < 50) return 1.0;
    return run < 57 ? 0.8 : 0.4;
  });
  REQUIRE(steps.size() == 1);
  CHECK((steps.front().first == 50 && !steps.front().is_gradual()));
}

TEST_CASE("steps in one direction stay steps") {
  const unsigned seed = GENERATE(range(0U, 10U));
  const auto steps =
      steps_of(200, 0.01, seed, [](double run) { return std::pow(0.9, std::floor(run / 40)); });
  REQUIRE(steps.size() == 4);
  for (const stats::Step& step : steps) CHECK((step.first % 40 == 0 && !step.is_gradual()));
}

TEST_CASE("the last few runs at half speed are named, with no commit") {
  std::vector<Report> runs = quiet_runs(60, 86400);
  const std::size_t slow = GENERATE(2U, 4U);
  for (std::size_t at = 0; at < runs.size(); ++at) {
    runs[at].labels["commit"] = fmt::format("c{}", at);
    if (at + slow >= runs.size()) figures_of(runs[at]).fastest.value /= 2;
  }
  const std::vector<HistoryStep> steps = steps_in(runs, {});
  REQUIRE(steps.size() == 1);
  CHECK(steps.front().first_run == &runs[runs.size() - slow]);
  CHECK_THAT(words::of(steps.front()),
             mentions("r0 -50%") && mentions("too few") && !mentions("commit"));
}

TEST_CASE("a gradual decline names no commit") {
  std::vector<Report> runs = quiet_runs(365, 86400);
  for (std::size_t at = 0; at < runs.size(); ++at) {
    runs[at].labels["commit"] = fmt::format("c{}", at);
    figures_of(runs[at]).fastest.value *= 1 - 0.4 * static_cast<double>(at) / 364;
  }
  const std::vector<HistoryStep> steps = steps_in(runs, {});
  CHECK(words::summary_of(steps, runs.size()) == "1 gradual decline in 365 runs");
  CHECK_THAT(words::of(steps.at(0)), mentions("a gradual decline: r0 -") && !mentions("commit"));
}

}  // namespace
}  // namespace cubeprobe
