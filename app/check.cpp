#include "lib/analysis/gate/check.hpp"

#include <unistd.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/learn.hpp"
#include "app/own_benchmark.hpp"
#include "app/plans.hpp"
#include "app/runs.hpp"
#include "app/verdict.hpp"
#include "lib/analysis/gate/judge.hpp"
#include "lib/analysis/gate/matching.hpp"
#include "lib/machine/activity.hpp"
#include "probes/engine/outcome.hpp"

namespace cubeprobe::app {
namespace {

// The baseline report whose workload to check; options can choose. Null if no model matches.
const Report* report_to_go_by(std::span<const Report> baseline, const Settings& settings) {
  const Report here = unmeasured_report(settings);
  if (settings.workload_origin.empty()) return gate::usual_of_model(baseline, here);
  const gate::Reports named = gate::matching_reports(baseline, here);
  if (!named.empty()) return named.back();
  // A workload that the baseline lacks is one more to learn.
  return settings.gate.rules.learns ? nullptr : gate::usual_of_model(baseline, here);
}

// With no baseline to list the results, the rules are held against the plan.
void check_rules_against_plan(const Settings& settings) {
  std::map<std::string, std::string> units = own_result_units(settings);
  for (const DevicePlan& planned : plans_for(settings)) {
    for (const probes::Step& step : planned.plan.steps) {
      for (const Result& result : probes::unmeasured(step)) {
        if (!step.yardstick) units[result.id] = result.unit;
      }
    }
  }
  check_rules(settings.gate.rules, {}, std::move(units));
}

// Repeats `pattern`. With none, the first run searches and the others repeat that one.
gate::Checked measure_until_sure(const Settings& settings, std::span<const Report> baseline,
                                 std::optional<Report> pattern, Seconds start) {
  const Gate& gate = settings.gate;
  const gate::RepeatLimits limits{gate.repeats, settings.request.budget};
  Settings each = settings;
  each.no_cache = true;
  if (pattern) each.request.budget = limits.measuring_limit();
  ProgressBar bar(settings.verbosity);
  std::size_t started = 0;
  const auto run = [&] {
    bar.show(started == 0 ? "measuring" : "measuring again",
             static_cast<double>(started) / static_cast<double>(gate.repeats + 1));
    Report report = run_with_own_benchmark(each, pattern ? &*pattern : nullptr, started++ == 0);
    if (!pattern) pattern = report;
    return report;
  };
  gate::Checked checked = gate::check_until_sure(baseline, gate.rules, limits, run,
                                                 [&] { return steady_time() - start; });
  if (const auto limit = each.request.budget;
      limit && pattern && *limit < pattern->measure_time * 0.8) {
    checked.comparison.notes.push_back(fmt::format(
        "--budget let a run measure for {}, and the baseline's took {}, so this check is noisier.",
        format_time(*limit), format_time(pattern->measure_time)));
  }
  return checked;
}

gate::Checked check_against(const Settings& settings, std::span<const Report> baseline,
                            Seconds start) {
  const gate::Rules& rules = settings.gate.rules;
  const Report* const latest = report_to_go_by(baseline, settings);
  if (baseline.empty() || (latest == nullptr && rules.learns)) {
    check_rules_against_plan(settings);
    return rules.learns ? learn_model(settings) : measure_until_sure(settings, {}, {}, start);
  }
  check_rules(rules, baseline, own_result_units(settings));
  // A wrong model or lost hardware shows without measuring, and could keep a run from starting.
  Report here =
      unmeasured_report(latest == nullptr ? settings : with_workload_of(*latest, settings));
  here.config = (latest == nullptr ? newest(baseline) : *latest).config;
  gate::Comparison precheck = gate::judge_machine(baseline, {&here, 1}, rules);
  if (!precheck.mismatches.empty() || !precheck.lost_hardware.empty() || !precheck.error.empty()) {
    precheck.candidate_reports = 0;
    return {{}, precheck};
  }
  gate::Checked checked = measure_until_sure(
      settings, baseline, gate::typical_report(gate::matching_reports(baseline, here)), start);
  if (rules.learns) learn_run(settings, checked);
  return checked;
}

// --baseline takes several files, so it also takes a benchmark whose "--" was forgotten.
std::vector<Report> baseline_to_check(const Settings& settings) {
  const auto is_program = [](const std::filesystem::path& path) {
    std::error_code missing;
    return std::filesystem::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
  };
  try {
    return load_baseline(settings.gate);
  } catch (const UsageError& error) {
    if (!settings.arguments.empty() || std::ranges::none_of(settings.gate.baseline, is_program))
      throw;
    throw UsageError("{}; to time a program, put -- before it", error.what());
  }
}

}  // namespace

ExitCode check_command(const Settings& settings) {
  const Seconds start = steady_time();
  const Gate& gate = settings.gate;
  return with_fresh_outputs(settings, views::Topic::reports, [&](const Outputs& outputs) {
    std::vector<Report> baseline;
    if (gate.rules.learns) {
      baseline = learned_reports(settings, outputs);
    } else if (!gate.baseline.empty() || gate.rules.floors.empty()) {
      baseline = baseline_to_check(settings);
    }
    gate::Checked checked = check_against(settings, baseline, start);
    return deliver_verdict(outputs, checked.comparison, std::move(checked.runs), baseline,
                           gate.rules);
  });
}

}  // namespace cubeprobe::app
