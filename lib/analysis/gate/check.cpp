#include "lib/analysis/gate/check.hpp"

#include <algorithm>

#include "lib/analysis/gate/baseline.hpp"
#include "lib/analysis/gate/learning.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::gate {
namespace {

// The baseline's most typical report of this machine, or null.
const Report* typical_report(std::span<const Report> baseline, const Report& here) {
  const std::vector<Run> runs = runs_of(baseline);
  const Runs matching = matching_runs(runs, run_of(here));
  return matching.empty() ? nullptr : typical_run(matching).report;
}

// A run that repeats the returned report uses the same array sizes, but does its own search.
Report without_configurations(Report report) {
  report.results.clear();
  report.yardsticks.clear();
  return report;
}

// Whether `run` had to search, since `repeated` has no results or has some in another version.
bool searched(const Report& run, const Report& repeated) {
  return repeated.results.empty() || std::ranges::any_of(repeated.results, [&](const Result& old) {
           const auto now = std::ranges::find(run.results, old.id, &Result::id);
           return now != run.results.end() && now->version != old.version;
         });
}

// Whether no further run can change the verdict.
bool is_final(const Judgement& judgement) {
  const auto is_sure_regression = [](const JudgedResult& judged) {
    return judged.verdict() == Verdict::regression && !judged.open;
  };
  return judgement.machine_verdict() != Verdict::pass ||
         std::ranges::any_of(judgement.results, is_sure_regression) ||
         std::ranges::none_of(judgement.results, &JudgedResult::open);
}

// Measures until the verdict is final, or the repeats or the budget run out. With nothing to
// repeat, the first run searches and the others repeat that one.
Checked measure_until_sure(std::span<const Report> baseline, const Report* to_repeat,
                           const Rules& rules, const CheckOptions& options, const Bench& bench) {
  // One run's share of the budget leaves room for a confirming run.
  std::optional<Seconds> limit = options.budget;
  if (limit && to_repeat != nullptr && options.repeats > 0) *limit /= 2;
  std::vector<Report> runs;
  Seconds longest{};
  while (true) {
    const Seconds start = bench.elapsed();
    runs.push_back(bench.measure(to_repeat != nullptr || runs.empty() ? to_repeat : runs.data(),
                                 limit, runs.size()));
    longest = std::max(longest, bench.elapsed() - start);
    const std::size_t allowed = options.repeats + 1 - runs.size();
    std::size_t affordable = allowed;
    while (affordable > 0 && options.budget &&
           bench.elapsed() + longest * static_cast<double>(affordable) > *options.budget) {
      --affordable;
    }
    Judgement judgement = judge(baseline, runs, rules, {.runs_left = affordable});
    const bool is_first_alarm = runs.size() == 1 && judgement.verdict() == Verdict::regression;
    if (!is_final(judgement) && (is_first_alarm ? allowed : affordable) > 0) continue;
    judgement.out_of_time = !is_final(judgement) && allowed > 0;
    if (limit && to_repeat != nullptr && *limit < to_repeat->measure_time * 0.8)
      judgement.shorter_runs = {*limit, to_repeat->measure_time};
    return {std::move(runs), std::move(judgement)};
  }
}

}  // namespace

std::vector<Report> record_runs(const Bench& bench, std::size_t count,
                                std::span<const Report> stored) {
  std::optional<Report> to_repeat;
  if (!stored.empty()) {
    const Report here = bench.describe(nullptr);
    const Report* const typical = typical_report(stored, here);
    if (typical != nullptr && is_same_size(inventory_of(*typical), inventory_of(here)) &&
        doubts_in(*typical).empty())
      to_repeat = *typical;
  }
  std::vector<Report> runs;
  while (runs.size() < count) {
    const Report& run =
        runs.emplace_back(bench.measure(to_repeat ? &*to_repeat : nullptr, {}, runs.size()));
    if (const ExitCode code = exit_code_of(run); code != ExitCode::ok)
      throw Error(code, "a result failed, so no baseline was saved");
    if ((!to_repeat || searched(run, *to_repeat)) && doubts_in(run).empty()) to_repeat = run;
    if (!to_repeat) to_repeat = without_configurations(run);
  }
  return runs;
}

std::vector<Report> without_other_machine_sizes(std::vector<Report> baseline, const Bench& bench) {
  const Report here = bench.describe(nullptr);
  // The baseline's workload may choose other CPUs or devices than the user's options do.
  const Inventory as_asked = inventory_of(here);
  const Inventory as_usual = inventory_of(bench.describe(usual_of_model(baseline, here)));
  std::erase_if(baseline, [&](const Report& report) {
    const Inventory had = inventory_of(report);
    return !is_same_size(had, as_asked) && !is_same_size(had, as_usual);
  });
  return baseline;
}

const Report* workload_to_check(std::span<const Report> baseline, const Rules& rules,
                                const CheckOptions& options, const Bench& bench) {
  const Report here = bench.describe(nullptr);
  if (options.workload_is_chosen) {
    const Report* const chosen = typical_report(baseline, here);
    if (chosen != nullptr || rules.learns) return chosen;
  }
  return usual_of_model(baseline, here);
}

Checked check(std::span<const Report> baseline, const Rules& rules, const CheckOptions& options,
              const Bench& bench) {
  const Report* const workload = workload_to_check(baseline, rules, options, bench);
  if (workload == nullptr && rules.learns) {
    Checked checked{record_runs(bench, first_learned_runs)};
    checked.judgement = judge({}, checked.runs, rules);
    return checked;
  }
  if (baseline.empty()) return measure_until_sure({}, nullptr, rules, options, bench);

  // Another model or less hardware shows without measuring, and could keep a run from starting.
  Report here = bench.describe(workload);
  here.config = (workload == nullptr ? newest(baseline) : *workload).config;
  Judgement unmeasured = judge(baseline, {&here, 1}, rules, {.machine_only = true});
  if (!unmeasured.can_compare_values() || !unmeasured.shortfalls.lost.empty()) {
    unmeasured.candidate_reports = 0;
    return {{}, unmeasured};
  }
  Checked checked =
      measure_until_sure(baseline, typical_report(baseline, here), rules, options, bench);
  checked.judgement.ignored_workload =
      options.workload_is_chosen && typical_report(baseline, bench.describe(nullptr)) == nullptr;
  return checked;
}

}  // namespace cubeprobe::gate
