#include "lib/analysis/gate/learning.hpp"

#include <algorithm>
#include <cmath>

#include "lib/analysis/gate/history.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::gate {

namespace {

// The reports that hold the first quiet runs of any result that `latest` have.
std::set<const Report*> anchor_of(const Reports& history, const Reports& latest) {
  const ResultVersions versions = latest_versions(latest);
  const History by_result(history, versions);
  std::set<const Report*> anchor;
  for (const auto& [id, version] : versions) {
    std::size_t count = 0;
    for (const Observation& run : by_result.of(id)) {
      if (is_quiet(run) && count++ < anchor_runs) anchor.insert(run.report);
    }
  }
  return anchor;
}

// A check would only doubt runs that were partly busy. But their quiet values would join the
// baseline, so those are judged by themselves.
void judge_quiet_values(Comparison& comparison, const Reports& stored, const Reports& runs,
                        const Rules& rules) {
  const History before(stored, latest_versions(runs));
  const History added_runs(runs);
  for (ResultVerdict& judged : comparison.results) {
    const RunValues baseline = quiet_values(before.of(judged.id));
    const RunValues now = quiet_values(added_runs.of(judged.id));
    if (judged.verdict != Verdict::inconclusive || baseline.values.empty() || now.values.empty())
      continue;
    judged = judge_values(*added_runs.of(judged.id).back().result, baseline, now,
                          before.setup(rules, 0));
  }
}

// Why the last of `values` is too slow to join the anchor. With so few runs, even a large slowdown
// can pass. If it were added it would count as noise, and a still larger one would pass next.
std::optional<std::string> unfit_for_anchor(const Result& result, std::span<const double> values,
                                            const Rules& rules) {
  constexpr double widest_gap = 0.2;
  const auto [least, most] = std::ranges::minmax(values.first(first_learned_runs));
  const double change = values.back() / (result.higher_is_better ? least : most) - 1;
  if ((result.higher_is_better ? -change : change) <=
      std::max(widest_gap, rules.threshold_of(result))) {
    return std::nullopt;
  }
  return fmt::format("{} is {} worse than the worst of the first runs", short_name(result.id),
                     format_percent(std::abs(change)));
}

}  // namespace

std::optional<Comparison> objection_to(std::span<const Report> baseline,
                                       std::span<const Report> runs, const Rules& rules) {
  const Reports matching = matching_reports(baseline, newest(runs));
  if (matching.empty()) return std::nullopt;
  const Reports added = addresses_of(runs);
  std::vector<Report> anchor;
  for (const Report* const report : anchor_of(matching, added)) anchor.push_back(*report);
  for (const std::span<const Report> reference : {baseline, std::span<const Report>(anchor)}) {
    Comparison comparison = judge(reference, runs, rules);
    judge_quiet_values(comparison, matching_reports(reference, newest(runs)), added, rules);
    if (comparison.verdict() == Verdict::regression) return comparison;
  }
  return std::nullopt;
}

const Report* run_to_forget(const Reports& history) {
  if (history.size() < most_learned_runs) return nullptr;
  const auto recent = history.end() - (most_learned_runs - anchor_runs - 1);
  const std::set<const Report*> anchor = anchor_of(history, {recent, history.end()});
  const auto oldest = std::find_if(history.begin(), recent,
                                   [&](const Report* run) { return !anchor.contains(run); });
  return oldest == recent ? nullptr : *oldest;
}

std::optional<std::string> drift_from_anchor(const Reports& history, const Report& run,
                                             const Rules& rules) {
  constexpr std::ptrdiff_t recent_runs = 5;
  Reports all = history;
  all.push_back(&run);
  const History by_result(all, latest_versions({&run}));
  for (const Result& result : run.results) {
    const std::vector<double> values = quiet_values(by_result.of(result.id)).values;
    if (values.size() <= first_learned_runs) continue;
    if (values.size() <= anchor_runs) {
      if (auto reason = unfit_for_anchor(result, values, rules)) return reason;
      continue;
    }
    const double first = stats::quantile({values.begin(), values.begin() + anchor_runs}, 0.5);
    const double change =
        stats::quantile({values.end() - recent_runs, values.end()}, 0.5) / first - 1;
    if ((result.higher_is_better ? -change : change) <= rules.threshold_of(result)) continue;
    return fmt::format("{} has drifted by {} since the first runs", short_name(result.id),
                       format_change(change));
  }
  return std::nullopt;
}

}  // namespace cubeprobe::gate
