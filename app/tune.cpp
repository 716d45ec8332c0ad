#include "probes/command/tune.hpp"

#include <random>

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/lookup.hpp"
#include "app/sweep.hpp"
#include "lib/base/command_line.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/tuning.hpp"
#include "lib/io/views/layout/tuning.hpp"
#include "lib/machine/activity.hpp"
#include "probes/command/start.hpp"
#include "probes/support/result_ids.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

// The workers with which a plain loop saturates memory, where a sweep has found them.
std::vector<std::size_t> threads_of_sweep(const Calibration& calibration) {
  std::vector<std::size_t> counts;
  for (const char* const access : {"read", "triad"}) {
    const auto found = calibration.find(probes::bandwidth_id(access));
    if (found != calibration.end())
      counts.push_back(found->second.plain_loop.value_or(found->second.saturating).workers);
  }
  return counts;
}

Tuning tune_with_progress(const Settings& settings, const Lookup& lookup) {
  namespace command = probes::command;
  const std::vector<std::string>& words = settings.arguments;
  const std::optional<Seconds>& budget = settings.request.budget;
  const std::string name = settings.command.name_for(words);
  ProgressBar bar(settings.verbosity);
  if (settings.verbosity != Verbosity::quiet) {
    bar.interject(fmt::format("This will run the command many times, for up to {}{}.",
                              format_age(budget.value_or(command::usual_tuning_budget)),
                              budget ? "" : " unless its runs are slow"));
  }
  command::Runner runner(settings.command, command::Runner::Output::hidden, budget);
  const auto run = [&](const Advice& advice, Seconds most) {
    return runner.run(command::with_threads(words, advice.workers), &advice, most);
  };
  const DeviceReport& cpu = lookup.device();
  return command::tune(
      {name, settings.command.unit(), command::takes_threads(words), run, steady_time}, cpu.machine,
      {.budget = budget,
       .likely_threads = threads_of_sweep(lookup.calibration()),
       .may_get_huge_pages = cpu.conditions.transparent_huge_pages == "madvise",
       .seed = std::random_device{}(),
       .progress = [&](const ProgramSetting& next, double done) {
         spdlog::debug("running it: {}", setting_text(next));
         bar.show(setting_text(next), std::min(done, 1.0));
       }});
}

// A tuning that reached no answer doesn't replace an earlier one.
bool store_tuning(const Tuning& tuning, const Settings& settings, const Lookup& lookup) {
  if (!tuning.has_answer() && lookup.programs().contains(tuning.name)) return false;
  const auto cache = cache_to_store_in(settings);
  return cache && cache->store(tuning.name, {tuning.best.setting, tuning.gain, timestamp_now()},
                               lookup.device());
}

// The `run` that finds this tuning: it needs the same name, cache and CPUs.
std::vector<std::string> run_words(const Settings& settings, const Machine& machine) {
  std::vector<std::string> words{"cubeprobe", "run"};
  if (settings.command.name) words.insert(words.end(), {"--name", *settings.command.name});
  if (settings.cache_folder && settings.cache_folder != environment("CUBEPROBE_CACHE_DIR"))
    words.insert(words.end(), {"--cache", settings.cache_folder->string()});
  if (settings.slices != Slices{})
    words.insert(words.end(), {"--cpus", format_number_list(cpu_ids(machine.topology.cpus))});
  words.emplace_back("--");
  return words;
}

}  // namespace

ExitCode tune_command(const Settings& settings) {
  const std::vector<std::string>& words = settings.arguments;
  if (words.empty())
    throw UsageError("tune needs a command, as in `cubeprobe tune -- ./app --threads {{threads}}`");
  const Lookup lookup(settings, probes::describe_cpu(chosen_machine(settings)));
  const Tuning tuning = tune_with_progress(settings, lookup);
  const bool is_cached = store_tuning(tuning, settings, lookup);
  const Advice& best = tuning.best.advice;
  const std::vector<std::string> prefix = probes::command::shell_prefix(best);
  if (settings.json) {
    print(dump_json(formats::tuning_to_json(tuning, prefix)));
    return ExitCode::ok;
  }
  std::vector<std::string> commands;
  if (!best.plain) {
    if (is_cached) {
      commands.push_back(joined_command(run_words(settings, lookup.device().machine)) + " " +
                         joined_command(words));
    }
    commands.push_back(joined_command(prefix) + " " +
                       joined_command(probes::command::with_threads(words, best.workers)));
  }
  show(views::tuning_document(tuning, commands));
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
