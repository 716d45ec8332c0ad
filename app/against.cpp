#include "app/against.hpp"

#include "app/runs.hpp"
#include "app/verdict.hpp"
#include "lib/analysis/gate/against.hpp"
#include "lib/machine/activity.hpp"
#include "probes/command/timing.hpp"

namespace cubeprobe::app {

ExitCode check_against(const Settings& settings, const Outputs& outputs) {
  namespace command = probes::command;
  if (settings.arguments.empty())
    throw UsageError("--against needs the new command too: check --against './old' -- ./new");
  gate::Rules rules = settings.gate.rules;
  if (!settings.gate.has_general_threshold) rules.thresholds["*"] = gate::usual_paired_threshold;
  const ResultId id = settings.command.id_for(settings.arguments);
  const Result described{.id = id, .unit = settings.command.unit()};
  check_rules(rules, {}, {{id, described.unit}});

  const Seconds start = steady_time();
  const stats::PairedShift measured = [&] {
    ProgressBar bar(settings.verbosity);
    command::Runner runner(settings.command, command::Runner::Output::hidden,
                           settings.request.budget);
    return command::compare_commands(
        runner, {settings.gate.against, settings.arguments, gate::paired_question(described, rules),
                 settings.request.budget, [&](std::size_t runs, double done) {
                   bar.show(fmt::format("run {}", runs + 1), std::min(done, 1.0));
                 }});
  }();
  Report run = unmeasured_report(settings);
  run.config.clear();  // It ran no workload, so it must match no baseline that has one.
  run.measure_time = steady_time() - start;
  run.results = {
      command::command_result(settings.command, id, gate::new_value(described, measured))};
  const gate::Judgement judgement = gate::judge_against(run, measured, rules);
  return deliver_verdict(outputs, {{run}, judgement}, {}, rules);
}

}  // namespace cubeprobe::app
