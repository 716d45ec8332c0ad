#include "app/bench.hpp"

#include <memory>
#include <thread>

#include "app/console.hpp"
#include "app/runs.hpp"
#include "lib/machine/activity.hpp"
#include "probes/command/timing.hpp"

namespace cubeprobe::app {
namespace {

ResultId metric_id(const std::string& name) {
  return {"app", "metric", name};
}

// The command comes only from the command line, and is never stored. The values of --metric were
// measured once, so only the first run gets them.
void add_own_results(Report& run, const Settings& settings, probes::command::Runner& runner,
                     bool is_first) {
  if (!settings.arguments.empty())
    run.results.push_back(probes::command::time_command(runner, settings.arguments));
  for (const auto& [name, rate] : settings.gate.metrics) {
    if (is_first) run.results.push_back(probes::command::own_result(metric_id(name), rate));
  }
}

// The baseline says how long the command may take before it counts as hung.
std::shared_ptr<probes::command::Runner> runner_for(const Settings& settings,
                                                    std::span<const Report> baseline) {
  using probes::command::Runner;
  auto runner = std::make_shared<Runner>(settings.command, Runner::Output::to_standard_error);
  if (settings.arguments.empty()) return runner;
  const ResultId id = settings.command.id_for(settings.arguments);
  Seconds longest{};
  for (const Report& report : baseline) {
    const auto result = std::ranges::find(report.results, id, &Result::id);
    if (result != report.results.end())
      longest = std::max(longest, probes::command::wall_time_of(*result).value_or(Seconds{}));
  }
  if (longest > Seconds{}) runner->expect(longest);
  return runner;
}

}  // namespace

gate::Bench bench_for(const Settings& settings, std::span<const Report> baseline,
                      std::size_t most_runs, Seconds pause) {
  const auto runner = runner_for(settings, baseline);
  const auto describe = [settings](const Report* workload) {
    return unmeasured_report(workload == nullptr ? settings
                                                 : with_workload_of(*workload, settings));
  };
  const auto measure = [=, bar = std::make_shared<ProgressBar>(settings.verbosity)](
                           const Report* to_repeat, std::optional<Seconds> limit,
                           std::size_t number) {
    bar->show(fmt::format("run {}", number + 1),
              static_cast<double>(number) / static_cast<double>(most_runs));
    if (number > 0) std::this_thread::sleep_for(pause);
    Settings each = settings;
    if (limit) each.request.budget = limit;
    Report run = fresh_run(each, to_repeat);
    add_own_results(run, settings, *runner, number == 0);
    return run;
  };
  return {describe, measure, [start = steady_time()] { return steady_time() - start; }};
}

gate::ResultUnits own_result_units(const Settings& settings) {
  gate::ResultUnits units;
  if (!settings.arguments.empty())
    units[settings.command.id_for(settings.arguments)] = settings.command.unit();
  for (const auto& [name, rate] : settings.gate.metrics) units[metric_id(name)] = rate.unit;
  return units;
}

}  // namespace cubeprobe::app
