#include <cerrno>
#include <cstdlib>

#include <unistd.h>

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/config/values.hpp"
#include "app/console.hpp"
#include "app/lookup.hpp"
#include "lib/base/child.hpp"
#include "lib/base/number_list.hpp"
#include "lib/machine/affinity.hpp"
#include "probes/command/name.hpp"
#include "probes/command/start.hpp"

namespace cubeprobe::app {
namespace {

// What `tune` found for the program, or else what a sweep found for its kind of work.
Advice advice_for(const Lookup& lookup, const Settings& settings) {
  const Query& query = settings.query;
  const Machine& machine = lookup.device().machine;
  const std::string name =
      settings.command.name.value_or(probes::command::name_of_command(settings.arguments));
  const bool asks_for_sweep = query.access_is_given || query.tuned || query.fastest;
  if (lookup.programs().contains(name) && !asks_for_sweep)
    return advise(machine, lookup.programs().at(name).setting);
  try {
    const Advice advice = answer(lookup, query).advice;
    if (settings.command.name && !asks_for_sweep)
      log_warning(fmt::format("{:?} was never tuned here, so it gets the sweep's advice", name));
    return advice;
  } catch (const Unavailable& error) {
    log_warning(fmt::format("starting the program unchanged, since it was never tuned here and {}",
                            error.what()));
    return advise(machine, ProgramSetting{});
  }
}

// The advice is for the CPUs that an outer `run` had, and this process may have only some of them.
Advice within_mask(const Advice& whole, const Machine& machine) {
  const std::vector<CpuId> mask = thread_affinity();
  Advice advice = confined(whole, machine, mask);
  if (advice.cpus.empty()) {
    throw Unavailable("CPUs {} are outside the mask {} that an outer `cubeprobe run` set",
                      format_number_list(whole.cpus), format_number_list(mask));
  }
  if (advice.cpus != whole.cpus && !advice.plain) {
    spdlog::warn(
        "using CPUs {} in place of {}, to stay within the mask of the outer `cubeprobe run`",
        format_number_list(advice.cpus), format_number_list(whole.cpus));
  }
  return advice;
}

}  // namespace

ExitCode run_command(const Settings& settings) {
  if (settings.arguments.empty())
    throw UsageError("run needs a program, as in `cubeprobe run -- ./app`");
  parse_workload(settings.query.access);
  const Lookup lookup(settings);
  const Machine& machine = lookup.device().machine;
  const Advice advice = within_mask(advice_for(lookup, settings), machine);
  const bool bind = settings.query.bind;
  if (bind && !advice.bind) {
    spdlog::warn("--bind is ignored {}",
                 shares_cpus(machine) ? "under a CPU quota, since other groups share these CPUs"
                                      : "where the program may run on any CPU");
  }
  for (const auto& [name, value] : probes::command::contrary_variables(advice, bind)) {
    spdlog::warn(
        "dropping {}={:?}, which would undo the placement; to keep it, put `env {}=...` before the "
        "program",
        name, value, name);
  }
  for (const auto& [name, value] : probes::command::variables_for(advice, bind))
    spdlog::debug("{}={}", name, value);
  probes::command::apply_advice(advice, bind);
  for (const auto& [name, value] : lookup.inheritance())
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.

  const std::vector<std::string> program =
      probes::command::with_threads(settings.arguments, advice.workers);
  // The program takes this process's place, and so gets its signals and gives its exit status.
  const ExitCode code = exec_program(program);
  throw Error(code, fmt::format("can't run {:?}: {}", program.front(), errno_text(errno)));
}

}  // namespace cubeprobe::app
