#include "lib/analysis/gate/change.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lib/base/stats/robust.hpp"

namespace cubeprobe::gate {
namespace {

constexpr double halved_speed = std::numbers::ln2;  // As a difference of logarithms.

stats::Runs in_sittings(stats::Runs runs, const RunValues& source) {
  runs.sittings = std::min(runs.count, source.sittings);
  return runs;
}

// The test of one result. Differences are positive where the candidate is worse.
struct Test {
  const Result& result;
  const TestSetup& setup;
  stats::Runs baseline;
  double threshold = difference(setup.rules.threshold_of(result));
  double chance = stats::false_alarm_chance / static_cast<double>(setup.results);

  [[nodiscard]] double difference(double fraction) const {
    return stats::to_difference(fraction, result.higher_is_better);
  }
  [[nodiscard]] double fraction(double difference) const {
    return stats::to_fraction(difference, result.higher_is_better);
  }
  [[nodiscard]] double worsening(double logarithm) const {
    return result.higher_is_better ? baseline.mean - logarithm : logarithm - baseline.mean;
  }
  [[nodiscard]] stats::Margin margin(stats::Noise noise, const stats::Runs& runs,
                                     double of_chance) const {
    if (setup.typical_noise) noise = stats::steadied(noise, *setup.typical_noise);
    return stats::margin_of(noise, baseline, runs, of_chance, setup.rules.assumed_noise);
  }
  // The margin after `more` further runs with the same noise, in the same sitting.
  [[nodiscard]] stats::Margin margin_after(stats::Noise noise, stats::Runs runs,
                                           std::size_t more) const {
    if (noise.freedom > 0) noise.freedom += more;
    runs.count += more;
    return margin(noise, runs, chance);
  }
  [[nodiscard]] stats::Noise own_noise() const {
    return stats::pooled_noise(baseline, {.count = 1});
  }
  // How much worse than the baseline a single run must be to count as a regression.
  [[nodiscard]] double bar_for_one(std::size_t runs) const {
    // Among very many runs, some would be far out by chance.
    const double tries = std::max(1.0, static_cast<double>(runs) / 10);
    return std::max(threshold, margin(own_noise(), {.count = 1}, chance / tries).width);
  }
};

std::string moved(const Test& test, double worsening) {
  return fmt::format("{} {}", format_percent(std::abs(test.fraction(worsening))),
                     (worsening > 0) == test.result.higher_is_better ? "lower" : "higher");
}

// To pass under --must-detect, a change of that size must be detectable, and the runs must also
// rule it out. With only the first test, a change of exactly that size would pass half the time.
void require_power(ResultVerdict& judged, const Test& test, const stats::Runs& runs,
                   double must_detect) {
  constexpr double chance_of_a_miss = 0.05;
  const stats::Noise noise = stats::pooled_noise(test.baseline, runs);
  const double needed = std::max(test.difference(must_detect), test.threshold);
  const double margin = test.margin_after(noise, runs, 0).width;
  const double worsening = test.worsening(runs.mean);
  const std::string asked = format_percent(test.fraction(needed));
  if (margin > needed) {
    judged.reason = fmt::format("It is too noisy to show a change of {}; the least is {}.", asked,
                                format_percent(test.fraction(margin)));
  } else if (worsening + test.margin(noise, runs, chance_of_a_miss).width > needed) {
    judged.reason = fmt::format("It is {}, and a change of {} can't be ruled out.",
                                moved(test, worsening), asked);
  } else {
    return;
  }
  judged.verdict = Verdict::inconclusive;
  judged.open |= test.margin_after(noise, runs, test.setup.runs_left).width <= needed;
}

}  // namespace

std::optional<std::string> beyond_floor(const Result& result, std::span<const double> values,
                                        const Rules& rules) {
  const auto floor = rules.floor_of(result);
  const double mean = std::exp(stats::summarize_runs(values).mean);
  if (!floor || (result.higher_is_better ? mean >= *floor : mean <= *floor)) return std::nullopt;
  return fmt::format("{} is {} of {}.", format_rate(mean, result.unit),
                     result.higher_is_better ? "below the floor" : "above the limit",
                     format_rate(*floor, result.unit));
}

ResultVerdict judge_values(const Result& result, const RunValues& baseline, const RunValues& now,
                           const TestSetup& setup) {
  const std::span<const double> candidate = now.values;
  const Test test{result, setup, in_sittings(stats::usual_runs(baseline.values), baseline)};
  const stats::Runs runs = in_sittings(stats::summarize_runs(candidate), now);
  const double bar_for_one = test.bar_for_one(runs.count);
  const auto bad_runs = static_cast<std::size_t>(std::ranges::count_if(
      candidate, [&](double value) { return test.worsening(std::log(value)) > bar_for_one; }));
  const auto [least, most] = std::ranges::minmax(candidate);
  // If every run is a regression by itself, their scatter must not count as noise and hide that.
  const stats::Noise noise =
      bad_runs == runs.count ? test.own_noise() : stats::pooled_noise(test.baseline, runs);
  const stats::Margin margin = test.margin(noise, runs, test.chance);
  const double worsening = test.worsening(runs.mean);
  const double shift = runs.mean - test.baseline.mean;
  const double bar = std::max(test.threshold, margin.width);
  const double width_after_all_runs = test.margin_after(noise, runs, setup.runs_left).width;

  ResultVerdict judged{
      .id = result.id,
      .unit = result.unit,
      .threshold = setup.rules.threshold_of(result),
      .floor = setup.rules.floor_of(result),
      .change = Change{std::exp(test.baseline.mean), std::exp(runs.mean),
                       std::expm1(shift - margin.width), std::expm1(shift + margin.width),
                       test.fraction(
                           std::max(test.threshold, std::min(margin.width, width_after_all_runs))),
                       margin.deviation, margin.assumed, baseline.values.size(), candidate.size()},
      .gain = -worsening > bar,
      // Open if this change would be a regression, or nearly, should the remaining runs repeat it.
      .open = worsening >
              std::max(test.threshold, (setup.runs_left > 0 ? 0.8 : 1) * width_after_all_runs)};
  const auto conclude = [&](Verdict verdict, std::string reason) {
    judged.verdict = verdict;
    judged.reason = std::move(reason);
    judged.open = true;
  };
  if (auto reason = beyond_floor(result, candidate, setup.rules)) {
    conclude(Verdict::regression, *std::move(reason));
  } else if (worsening > bar) {
    conclude(Verdict::regression,
             fmt::format("It is {}, beyond both the threshold of {} and the noise.",
                         moved(test, worsening), format_percent(judged.threshold)));
  } else if (bad_runs > 0 || std::log(most / least) > 2 * bar_for_one) {
    conclude(Verdict::inconclusive,
             fmt::format("The runs disagree: they range from {} to {}.",
                         format_rate(least, result.unit), format_rate(most, result.unit)));
  } else if (worsening > std::max(test.threshold, halved_speed)) {
    conclude(Verdict::inconclusive,
             fmt::format("It is {}. That is too much to pass, but the runs are too few or too "
                         "noisy to prove it.",
                         moved(test, worsening)));
  } else if (setup.rules.must_detect) {
    require_power(judged, test, runs, *setup.rules.must_detect);
  }
  return judged;
}

Sensitivity sensitivity_of(const Result& result, const RunValues& baseline,
                           const TestSetup& setup) {
  const Test test{result, setup, in_sittings(stats::usual_runs(baseline.values), baseline)};
  const double bar = test.bar_for_one(1);
  const stats::Margin together =
      test.margin_after(test.own_noise(), {.count = 1}, setup.runs_left - 1);
  return {result.id,
          result.unit,
          baseline.values.size(),
          std::exp(test.baseline.mean),
          together.deviation,
          together.assumed,
          test.fraction(std::max(test.threshold, together.width)),
          std::exp(test.baseline.mean - bar),
          std::exp(test.baseline.mean + bar),
          baseline.sittings,
          baseline.values.size() - test.baseline.count};
}

}  // namespace cubeprobe::gate
