#include "app/own_benchmark.hpp"

#include "app/runs.hpp"
#include "lib/base/process.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::app {
namespace {

// The program's name, or for "env A=1 python3 bench/jacobi.py" the script's. Arguments are no part
// of it.
std::string command_id(std::span<const std::string> words) {
  static const std::set<std::string> starters{"env",  "sh",   "bash", "python", "python3",
                                              "perl", "ruby", "node", "julia",  "Rscript"};
  std::string name = std::filesystem::path(words.front()).filename();
  for (const std::string& word : words.subspan(1)) {
    if (!starters.contains(name) || word.starts_with('-')) break;
    if (word.find('=') == std::string::npos) name = std::filesystem::path(word).filename();
  }
  return "app/command/" + (name.empty() ? "command" : name);
}

std::string metric_id(const std::string& name) {
  return "app/metric/" + name;
}

Result own_result(const std::string& id, const Rate& rate, bool busy) {
  const Point point{.variant = probe_of(id), .value = rate.value, .workers = 1};
  return {.id = id,
          .unit = rate.unit,
          .figures = Figures{.source = Source::forced,
                             .fastest = point,
                             .peak = rate.value,
                             .saturating = point,
                             .shapes = {point},
                             .samples = 1,
                             .busy = busy},
          .description = with_defaults({.title = case_of(id), .headline = true}, id)};
}

}  // namespace

Report run_with_own_benchmark(const Settings& settings, const Report* pattern, bool is_first) {
  Report run = fresh_run(settings, pattern);
  // A benchmark's own threads and children can't be told from other work, so the run just before
  // it says whether the machine was busy.
  const bool busy =
      2 * std::ranges::count_if(
              run.results, [](const Result& each) { return each.figures && each.figures->busy; }) >
      std::ssize(run.results);
  if (const std::vector<std::string>& command = settings.arguments; !command.empty()) {
    run.results.push_back(
        own_result(command_id(command), {time_program(command).count(), "s"}, busy));
  }
  for (const auto& [name, rate] : settings.gate.metrics) {
    if (is_first) run.results.push_back(own_result(metric_id(name), rate, false));
  }
  return run;
}

std::map<std::string, std::string> own_result_units(const Settings& settings) {
  std::map<std::string, std::string> units;
  if (!settings.arguments.empty()) units[command_id(settings.arguments)] = "s";
  for (const auto& [name, rate] : settings.gate.metrics) units[metric_id(name)] = rate.unit;
  return units;
}

}  // namespace cubeprobe::app
