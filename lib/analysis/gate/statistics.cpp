#include "lib/analysis/gate/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "lib/analysis/gate/host_drift.hpp"
#include "lib/base/stats/robust.hpp"
#include "lib/base/timestamp.hpp"

namespace cubeprobe::gate {
namespace {

struct RunTime {
  std::time_t end = 0;
  Seconds length{};
};

// A sitting is one of a host's runs, and its other runs in the next ten minutes.
std::size_t count_sittings(std::vector<RunTime> runs) {
  constexpr std::time_t longest_sitting = 600;
  std::ranges::sort(runs, {}, &RunTime::end);
  std::size_t count = 0;
  for (auto first = runs.begin(); first != runs.end();) {
    const auto end = std::ranges::upper_bound(first, runs.end(), first->end + longest_sitting, {},
                                              &RunTime::end);
    Seconds later_runs{};
    for (const RunTime& run : std::span(first + 1, end)) later_runs += run.length;
    // Runs that ended in one second, and don't fit in it, are of different machines with one name.
    const bool overlap = first->end == (end - 1)->end && later_runs >= Seconds(1);
    count += overlap ? static_cast<std::size_t>(end - first) : 1;
    first = end;
  }
  return count;
}

stats::Runs in_sittings(stats::Runs runs, const RunValues& source) {
  runs.sittings = std::min(runs.count, source.sittings);
  if (const auto& others = source.elsewhere) {
    runs.squares += others->squares;
    runs.borrowed = others->count - 1;
  }
  return runs;
}

// Widens the margin by `drift` times its noise, for a guest whose baseline has too few sittings to
// show the host's drift. A drop of 30% is never excused.
stats::Margin with_hosts_drift(stats::Margin margin, double drift) {
  const double width = std::min(margin.width + drift * margin.deviation, std::log(1 / 0.7));
  return width > margin.width ? stats::Margin{width, margin.deviation, true} : margin;
}

// The test of one result. Differences are positive where the candidate is worse.
struct Test {
  const Quantity& result;
  const TestSetup& setup;
  stats::Runs baseline;
  double widest_margin = HUGE_VAL;
  double widest_pass = std::numbers::ln2;  // Half the speed never passes, whatever the noise.
  double threshold = difference(setup.rules.threshold_of(result.id));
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
    const stats::Margin plain =
        stats::margin_of(noise, baseline, runs, of_chance, setup.rules.assumed_noise);
    if (plain.width > widest_margin) return {widest_margin, plain.deviation, plain.assumed};
    if (!setup.hosts_drift || !result.id.is_of_cpu() || baseline.sittings >= stats::enough_runs)
      return plain;
    return with_hosts_drift(plain, *setup.hosts_drift);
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

// A few runs that differ leave the noise almost unknown, and Student's margin then has no bound.
// But a user's figure that is half as bad again as the worst of them is no noise, and one that is
// `widest_gap` worse is no pass.
Test test_of(const Quantity& result, const RunValues& baseline, const TestSetup& setup) {
  Test test{result, setup, in_sittings(stats::usual_runs(baseline.values), baseline)};
  if (!result.id.is_users()) return test;
  const auto [least, most] = std::ranges::minmax(baseline.values);
  const double worst = test.worsening(std::log(result.higher_is_better ? least : most));
  test.widest_margin = worst + std::log(1.5);
  test.widest_pass = std::min(test.widest_pass, worst + test.difference(widest_gap));
  return test;
}

// To pass under --must-detect, a change of that size must be detectable, and the runs must also
// rule it out. With only the first test, a change of exactly that size would pass half the time.
void require_power(JudgedResult& judged, const Test& test, const stats::Runs& runs,
                   double must_detect) {
  constexpr double chance_of_a_miss = 0.05;
  const stats::Noise noise = stats::pooled_noise(test.baseline, runs);
  const double needed = std::max(test.difference(must_detect), test.threshold);
  const double margin = test.margin_after(noise, runs, 0).width;
  if (margin > needed) {
    judged.reason = TooNoisy{test.fraction(needed), test.fraction(margin)};
  } else if (test.worsening(runs.mean) + test.margin(noise, runs, chance_of_a_miss).width >
             needed) {
    judged.reason = NotRuledOut{test.fraction(needed)};
  } else {
    return;
  }
  judged.open |= test.margin_after(noise, runs, test.setup.runs_left).width <= needed;
}

void judge_by_baseline(JudgedResult& judged, const RunValues& baseline, const RunValues& now,
                       const TestSetup& setup) {
  const Test test = test_of(judged, baseline, setup);
  const stats::Runs runs = in_sittings(stats::summarize_runs(now.values), now);
  const double bar_for_one = test.bar_for_one(runs.count);
  const auto bad_runs = static_cast<std::size_t>(std::ranges::count_if(
      now.values, [&](double value) { return test.worsening(std::log(value)) > bar_for_one; }));
  const auto [least, most] = std::ranges::minmax(now.values);
  // If every run is a regression by itself, their scatter must not count as noise and hide that.
  const stats::Noise noise =
      bad_runs == runs.count ? test.own_noise() : stats::pooled_noise(test.baseline, runs);
  const stats::Margin margin = test.margin(noise, runs, test.chance);
  const double worsening = test.worsening(runs.mean);
  const double shift = runs.mean - test.baseline.mean;
  const double bar = std::max(test.threshold, margin.width);
  const double width_after_all_runs = test.margin_after(noise, runs, setup.runs_left).width;

  judged.change = {.baseline = std::exp(test.baseline.mean),
                   .candidate = std::exp(runs.mean),
                   .low = std::expm1(shift - margin.width),
                   .high = std::expm1(shift + margin.width),
                   .detectable = test.fraction(
                       std::max(test.threshold, std::min(margin.width, width_after_all_runs))),
                   .noise = margin.deviation,
                   .noise_assumed = margin.assumed,
                   .baseline_runs = baseline.values.size(),
                   .candidate_runs = now.values.size()};
  judged.gain = -worsening > bar;
  judged.open = true;
  if (worsening > bar) {
    judged.reason = BeyondThresholdAndNoise{};
  } else if (bad_runs > 0 || std::log(most / least) > 2 * bar_for_one) {
    judged.reason = RunsDisagree{least, most};
  } else if (worsening > std::max(test.threshold, test.widest_pass)) {
    judged.reason = LargeButUnproved{};
  } else {
    // A pass is open if this change would be a regression, or nearly, were it repeated to the end.
    judged.open = worsening >
                  std::max(test.threshold, (setup.runs_left > 0 ? 0.8 : 1) * width_after_all_runs);
    if (setup.rules.must_detect) require_power(judged, test, runs, *setup.rules.must_detect);
  }
}

}  // namespace

TestSetup test_setup(std::span<const Column> baseline, const Run& candidate, const Rules& rules,
                     std::size_t runs_left) {
  TestSetup setup{rules, 0, runs_left};
  if (candidate.is_guest) setup.hosts_drift = assumed_drift_in_noises;
  double variances = 0;
  for (const Column& column : baseline) {
    const std::vector<double> values = column.by_placement().front().trusted_values();
    if (values.empty()) continue;
    ++setup.results;
    variances +=
        std::pow(stats::pooled_noise(stats::usual_runs(values), {.count = 1}).deviation, 2);
  }
  if (setup.results > 1)
    setup.typical_noise = std::sqrt(variances / static_cast<double>(setup.results));
  return setup;
}

RunValues trusted_runs(const Column& column) {
  std::map<std::string_view, std::vector<RunTime>> times_by_host;
  for (const Entry& entry : column.entries) {
    if (entry.standing != Standing::trusted) continue;
    times_by_host[entry.run->host].push_back(
        {parse_timestamp(entry.run->created_at), entry.run->report->measure_time});
  }
  std::size_t sittings = 0;
  for (auto& [host, times] : times_by_host) sittings += count_sittings(std::move(times));
  return {column.trusted_values(), sittings};
}

JudgedResult judge_values(const Quantity& result, const RunValues& baseline, const RunValues& now,
                          const TestSetup& setup) {
  const double mean = std::exp(stats::summarize_runs(now.values).mean);
  const std::optional<double> floor = setup.rules.floor_of(result);
  JudgedResult judged{{result, setup.rules.threshold_of(result.id), floor, mean}};
  if (!baseline.values.empty()) judge_by_baseline(judged, baseline, now, setup);
  if (floor && result.is_worse(mean, *floor)) {
    judged.reason = BeyondFloor{};
    judged.open = true;
  }
  return judged;
}

Sensitivity sensitivity_of(const Quantity& result, const RunValues& baseline,
                           const TestSetup& setup) {
  const Test test = test_of(result, baseline, setup);
  const double bar = test.bar_for_one(1);
  const stats::Margin together =
      test.margin_after(test.own_noise(), {.count = 1}, setup.runs_left - 1);
  const double detectable = test.fraction(std::max(test.threshold, together.width));
  return {result,
          baseline.values.size(),
          std::exp(test.baseline.mean),
          together.deviation,
          together.assumed,
          detectable,
          std::exp(test.baseline.mean - bar),
          std::exp(test.baseline.mean + bar),
          baseline.values.size() - test.baseline.count,
          setup.rules.is_too_coarse(result.id, detectable)};
}

}  // namespace cubeprobe::gate
