#include <unistd.h>

#include "app/against.hpp"
#include "app/bench.hpp"
#include "app/commands.hpp"
#include "app/plans.hpp"
#include "app/verdict.hpp"
#include "lib/io/formats/baseline_file.hpp"
#include "probes/engine/outcome.hpp"

namespace cubeprobe::app {
namespace {

namespace fs = std::filesystem;

std::vector<Report> baseline_to_check(const Settings& settings) {
  const Gate& gate = settings.gate;
  if (gate.rules.learns) {
    return gate::without_other_machine_sizes(formats::reports_to_learn_into(gate.baseline),
                                             bench_for(settings, {}, 1, {}));
  }
  // --baseline takes several files, so it also takes a benchmark whose "--" was forgotten.
  const auto is_program = [](const fs::path& path) {
    std::error_code missing;
    return fs::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
  };
  try {
    return baseline_unless_only_floors(gate);
  } catch (const UsageError& error) {
    if (!settings.arguments.empty() || std::ranges::none_of(gate.baseline, is_program)) throw;
    throw UsageError("{}; to time a program, put -- before it", error.what());
  }
}

// The units of the results that the baseline lacks. The baseline's own workload is not planned
// here, since lost hardware would make that throw.
gate::ResultUnits further_results(const Settings& settings, bool runs_own_workload) {
  gate::ResultUnits units = own_result_units(settings);
  if (!runs_own_workload) return units;
  for (const DevicePlan& planned : plans_for(settings)) {
    for (const probes::Step& step : planned.plan.steps) {
      for (const Result& result : probes::unmeasured(step)) {
        if (!step.yardstick) units[result.id] = result.unit;
      }
    }
  }
  return units;
}

gate::Checked check_this_machine(Settings settings, std::span<const Report> baseline) {
  settings.no_cache = true;
  const gate::Rules& rules = settings.gate.rules;
  const gate::CheckOptions options{settings.gate.repeats, settings.request.budget,
                                   !settings.workload_origin.empty()};
  const gate::Bench bench = bench_for(settings, baseline, options.repeats + 1, {});
  const bool runs_own_workload =
      baseline.empty() ||
      (rules.learns && gate::workload_to_check(baseline, rules, options, bench) == nullptr);
  check_rules(rules, baseline, further_results(settings, runs_own_workload));
  return gate::check(baseline, rules, options, bench);
}

}  // namespace

ExitCode check_command(const Settings& settings) {
  return with_fresh_outputs(settings, views::Topic::reports, [&](const Outputs& outputs) {
    const Gate& gate = settings.gate;
    if (!gate.against.empty()) return check_against(settings, outputs);
    const std::vector<Report> baseline = baseline_to_check(settings);
    gate::Checked checked = check_this_machine(settings, baseline);
    if (gate.rules.learns) formats::learn(gate.baseline.front(), checked, gate.rules);
    return deliver_verdict(outputs, std::move(checked), baseline, gate.rules);
  });
}

}  // namespace cubeprobe::app
