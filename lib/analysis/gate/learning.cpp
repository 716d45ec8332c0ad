#include "lib/analysis/gate/learning.hpp"

#include <algorithm>
#include <set>

#include "lib/analysis/gate/baseline.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/gate/level.hpp"
#include "lib/analysis/gate/statistics.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::gate {
namespace {

// The reports that hold the first trusted values of any result that `recent` have.
std::set<const Report*> anchor_of(const Runs& history, const Runs& recent) {
  const ObservationTable table(history);
  const ObservationTable wanted(recent);
  std::set<const Report*> anchor;
  for (const ResultId& id : wanted.ids()) {
    std::size_t count = 0;
    Column column = table.column(*wanted.latest(id));
    keep_latest_level(column, *wanted.latest(id));
    for (const Entry& entry : column.entries) {
      if (entry.standing == Standing::trusted && count++ < anchor_runs)
        anchor.insert(entry.run->report);
    }
  }
  return anchor;
}

const Report* report_to_forget(const Runs& history) {
  if (history.size() < most_learned_runs) return nullptr;
  const auto recent = history.end() - (most_learned_runs - anchor_runs - 1);
  const std::set<const Report*> anchor = anchor_of(history, {recent, history.end()});
  const auto oldest = std::find_if(history.begin(), recent,
                                   [&](const Run* run) { return !anchor.contains(run->report); });
  return oldest == recent ? nullptr : (*oldest)->report;
}

// `values` are the result's trusted ones, ending with that of the new run.
std::optional<Drift> drift_of(const Quantity& result, std::span<const double> values,
                              double threshold) {
  if (values.size() < 2) return std::nullopt;
  Drift drift{.result = result, .of_one_run = values.size() <= anchor_runs};
  if (drift.of_one_run) {
    // With so few runs, even a large slowdown can pass. If it were added it would count as noise,
    // and a still larger one would pass next.
    const auto [least, most] =
        std::ranges::minmax(values.first(std::min(first_learned_runs, values.size() - 1)));
    drift.change = values.back() / (result.higher_is_better ? least : most) - 1;
    threshold = std::max(threshold, widest_gap);
  } else {
    constexpr std::ptrdiff_t recent_runs = 5;
    drift.change = stats::quantile({values.end() - recent_runs, values.end()}, 0.5) /
                       stats::quantile({values.begin(), values.begin() + anchor_runs}, 0.5) -
                   1;
  }
  const double worsening = result.higher_is_better ? -drift.change : drift.change;
  return worsening > threshold ? std::optional(drift) : std::nullopt;
}

}  // namespace

std::optional<Judgement> objection_to(std::span<const Report> baseline,
                                      std::span<const Report> runs, const Rules& rules) {
  const std::vector<Run> stored = runs_of(baseline);
  const std::vector<Run> added = runs_of(runs);
  const Runs matching = matching_runs(stored, newest<Run>(added));
  if (matching.empty()) return std::nullopt;
  std::vector<Report> anchor;
  for (const Report* const report : anchor_of(matching, addresses_of(added)))
    anchor.push_back(*report);
  for (const std::span<const Report> reference : {baseline, std::span<const Report>(anchor)}) {
    Judgement judgement = judge(reference, runs, rules, {.joins_baseline = true});
    if (judgement.verdict() == Verdict::regression) return judgement;
  }
  return std::nullopt;
}

Lesson lesson_from(std::span<const Report> baseline, const Report& run, const Rules& rules) {
  const std::vector<Run> stored = runs_of(baseline);
  const Run added = run_of(run);
  Runs history = matching_runs(stored, added);
  const Report* const forgotten = report_to_forget(history);
  history.push_back(&added);
  const ObservationTable table(history);
  const auto is_users = [](const Observation& result) { return result.id.is_users(); };
  const bool hardware_is_control = std::ranges::any_of(added.results, is_users);
  for (const Observation& result : added.results) {
    if (hardware_is_control && !is_users(result)) continue;
    Column level = table.column(result);
    keep_latest_level(level, result);
    for (const Column& column : level.by_placement()) {
      if (column.entries.back().standing == Standing::set_aside) continue;
      if (auto drift = drift_of(result, column.trusted_values(), rules.threshold_of(result.id)))
        return {.drift = std::move(drift)};
    }
  }
  return {.forgotten = forgotten, .runs = history.size() - (forgotten == nullptr ? 0 : 1)};
}

}  // namespace cubeprobe::gate
