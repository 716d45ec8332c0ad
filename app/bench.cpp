#include "app/bench.hpp"

#include <memory>
#include <set>
#include <thread>

#include "app/console.hpp"
#include "app/runs.hpp"
#include "lib/base/process.hpp"
#include "lib/machine/activity.hpp"

namespace cubeprobe::app {
namespace {

// The program's name, or for "env A=1 python3 bench/jacobi.py" the script's. Arguments are no part
// of it.
ResultId command_id(std::span<const std::string> words) {
  static const std::set<std::string> starters{"env",  "sh",   "bash", "python", "python3",
                                              "perl", "ruby", "node", "julia",  "Rscript"};
  std::string name = std::filesystem::path(words.front()).filename();
  for (const std::string& word : words.subspan(1)) {
    if (!starters.contains(name) || word.starts_with('-')) break;
    if (word.find('=') == std::string::npos) name = std::filesystem::path(word).filename();
  }
  return {"app", "command", name.empty() ? "command" : name};
}

ResultId metric_id(const std::string& name) {
  return {"app", "metric", name};
}

Result own_result(const ResultId& id, const Rate& rate) {
  return {.id = id,
          .unit = rate.unit,
          .description = with_defaults({.headline = true}, id),
          .outcome = Figures{{.variant = id.probe, .value = rate.value, .workers = 1}}};
}

// The command comes only from the command line, and is never stored. The values of --metric were
// measured once, so only the first run gets them.
void add_own_results(Report& run, const Settings& settings, bool is_first) {
  if (const std::vector<std::string>& command = settings.arguments; !command.empty())
    run.results.push_back(own_result(command_id(command), {time_program(command).count(), "s"}));
  for (const auto& [name, rate] : settings.gate.metrics) {
    if (is_first) run.results.push_back(own_result(metric_id(name), rate));
  }
}

}  // namespace

gate::Bench bench_for(const Settings& settings, std::size_t most_runs, Seconds pause) {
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
    add_own_results(run, settings, number == 0);
    return run;
  };
  return {describe, measure, [start = steady_time()] { return steady_time() - start; }};
}

gate::ResultUnits own_result_units(const Settings& settings) {
  gate::ResultUnits units;
  if (!settings.arguments.empty()) units[command_id(settings.arguments)] = "s";
  for (const auto& [name, rate] : settings.gate.metrics) units[metric_id(name)] = rate.unit;
  return units;
}

}  // namespace cubeprobe::app
