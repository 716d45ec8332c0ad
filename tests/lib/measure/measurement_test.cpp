#include "lib/measure/measurement.hpp"

#include "lib/base/stats/summary.hpp"
#include "lib/measure/budget.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"
#include "support/simulated_machine.hpp"

namespace cubeprobe {
namespace {

constexpr MeasureTime half_a_second{Seconds(0.4), Seconds(0.5)};

Selection selecting(std::size_t fastest, std::size_t saturating) {
  return {{fastest}, {saturating}, std::nullopt, {{16}, {8}, {4}}};
}

Measurement measure_with(const Selection& selection, const std::map<std::size_t, double>& rates,
                         Jitter noise = {}, std::uint32_t seed = 1) {
  Simulation simulation(
      one_variant(), [&](Choice choice) { return rates.at(choice.workers); }, noise, seed);
  Sampler sampler(simulation.benchmark(), simulation.clock());
  return measure_selection(sampler, selection, half_a_second);
}

TEST_CASE("the sustained rate is total work over total time, not the mean of the rates") {
  CHECK(sustained_rate(std::vector<Sample>{{10, Seconds(1)}, {10, Seconds(4)}}) == 4);
  CHECK(stats::quantile({40, 10, 30, 20, 50}, 0.95) == Approx(48));
  CHECK(present(stats::relative_spread(std::vector{9.0, 10.0, 11.0})) == Approx(0.1));
  CHECK_FALSE(stats::relative_spread(std::vector{9.0}));
}

TEST_CASE("a steady machine settles early, and a restless one uses up its time") {
  const std::map<std::size_t, double> rates{{16, 100}, {8, 90}, {4, 50}};
  const Measurement steady = measure_with(selecting(16, 16), rates, {.sample = 0.02});
  const Estimate& fastest = steady.estimates.at({16});
  CHECK(fastest.settled());
  CHECK(steady.span >= half_a_second.least);
  CHECK(fastest.rate == Approx(100).epsilon(0.01));
  CHECK(fastest.peak == Approx(103.3).epsilon(0.015));
  CHECK(present(fastest.spread) == Approx(0.02).epsilon(0.3));
  CHECK(steady.estimates.at({4}).rate == Approx(50).epsilon(0.02));

  const Measurement restless = measure_with(selecting(16, 16), rates, {.sample = 0.3});
  CHECK_FALSE(restless.estimates.at({16}).settled());
  CHECK(restless.span > steady.span);
  CHECK(restless.span <= half_a_second.most);
}

TEST_CASE("a selection that its measurement contradicts is corrected") {
  const auto after = [](const Selection& selection, const std::map<std::size_t, double>& rates) {
    const Selection result = corrected(selection, measure_with(selection, rates));
    return std::pair(result.fastest.workers, result.saturating.workers);
  };
  using Workers = std::pair<std::size_t, std::size_t>;
  CHECK(after(selecting(4, 4), {{16, 100}, {8, 97}, {4, 80}}) == Workers{16, 8});
  CHECK(after(selecting(16, 16), {{16, 100}, {8, 99}, {4, 96}}) == Workers{16, 4});
  CHECK(after(selecting(16, 6), {{16, 100}, {8, 99}, {6, 80}, {4, 60}}) == Workers{16, 8});
  CHECK(after(selecting(16, 6), {{16, 100}, {8, 101}, {6, 94}, {4, 60}}) == Workers{16, 6});
}

TEST_CASE("no noise excuses a knee that measures far short") {
  Measurement noisy;
  for (const std::size_t workers : {16U, 8U, 4U}) {
    noisy.estimates[{workers}] = {.rate = workers == 16 ? 100.0 : 84, .rounds = {100}};
  }
  CHECK(corrected(selecting(16, 8), noisy).saturating.workers == 16);
  noisy.estimates[{8}].rate = 90;
  CHECK(corrected(selecting(16, 8), noisy).saturating.workers == 8);
}

TEST_CASE("noise alone hardly ever changes the fastest, which would bias its rate") {
  int changed = 0;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    const Selection selection = selecting(16, 4);
    const Measurement measured =
        measure_with(selection, {{16, 1}, {8, 1}, {4, 1}}, {.sample = 0.05, .drift = 0.15}, seed);
    if (corrected(selection, measured).fastest != selection.fastest) ++changed;
  }
  CHECK(changed <= 3);
}

TEST_CASE("a budget covers every result, and a quota stretches the measuring to ten periods") {
  const Seconds period(0.1);
  for (const double seconds : {0.01, 2.0, 600.0}) {
    for (const auto quota : {std::optional<Seconds>(), std::optional(period)}) {
      const Allowance each = allot(Seconds(seconds / 5), 1, 384, quota);
      CHECK((each.search + each.measure.most) * 5 <= Seconds(seconds));
      CHECK(each.search > Seconds::zero());
      CHECK(each.measure.least <= each.measure.most);
    }
  }
  CHECK(allot(std::nullopt, 1, 2, period).measure.least.count() == Approx(1));
}

TEST_CASE("a search makes up for earlier overruns, and gains only some of what was left") {
  const Allowance each{Seconds(2), {Seconds(1), Seconds(1)}};
  CHECK(search_time(each, Seconds(-0.5)) == Seconds(1.5));
  CHECK(search_time(each, Seconds(-6)) == Seconds(0));
  CHECK(search_time(each, Seconds(8)) == Seconds(3));
}

}  // namespace
}  // namespace cubeprobe
