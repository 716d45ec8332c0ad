#include <array>
#include <cerrno>
#include <cstdlib>

#include <unistd.h>

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/config/values.hpp"
#include "app/lookup.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/affinity.hpp"

namespace cubeprobe::app {
namespace {

using Variables = std::map<std::string, std::string>;

// These variables make an OpenMP runtime override the affinity mask, or use only part of it.
constexpr std::array placing_variables{
    "OMP_PLACES",   "OMP_PLACES_ALL", "OMP_PROC_BIND",     "OMP_PROC_BIND_ALL", "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY", "KMP_HW_SUBSET",  "KMP_PLACE_THREADS", "MP_BIND",           "MP_BLIST"};

// The advice is for the CPUs that an outer `run` had, and this process may have only some of them.
Advice advice_within_mask(const Lookup& lookup, const Query& query) {
  const Advice whole = answer(lookup, query).advice;
  const std::vector<CpuId> mask = thread_affinity();
  Advice advice = confined(whole, lookup.device().machine, mask);
  if (advice.cpus.empty()) {
    throw Unavailable("CPUs {} are outside the mask {} that an outer `cubeprobe run` set",
                      format_number_list(whole.cpus), format_number_list(mask));
  }
  if (advice.cpus != whole.cpus) {
    spdlog::warn(
        "using CPUs {} in place of {}, to stay within the mask of the outer `cubeprobe run`",
        format_number_list(advice.cpus), format_number_list(whole.cpus));
  }
  return advice;
}

// Binding is opt-in, because a binding runtime pins the thread that loads it to one CPU, and every
// thread and child process that this thread starts later inherits the pin.
Variables openmp_variables(const Advice& advice, bool bind) {
  Variables variables{{"OMP_NUM_THREADS", std::to_string(advice.workers)}};
  if (bind && advice.bind) {
    // In placement order, so that a region with fewer threads is well placed too.
    variables["OMP_PLACES"] = fmt::format("{{{}}}", joined(advice.cpus, "},{"));
    variables["OMP_PROC_BIND"] = "close";
  } else if (bind) {
    spdlog::warn("--bind is ignored under a CPU quota, since other groups share these CPUs");
  }
  return variables;
}

bool turns_binding_off(const std::string& value) {
  const std::string word = lower_case(value);
  return word == "false" || word == "disabled" || word == "none";
}

void drop_inherited_placement(const Variables& own) {
  for (const char* const name : placing_variables) {
    const auto value = environment(name);
    const bool harmless =
        !value || (own.contains(name) ? own.at(name) == *value : turns_binding_off(*value));
    if (!harmless) {
      spdlog::warn(
          "dropping {}={:?}, which would undo the placement; to keep it, put `env {}=...` "
          "before the program",
          name, *value, name);
    }
    unsetenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  }
}

}  // namespace

ExitCode run_command(const Settings& settings) {
  std::vector<std::string> program = settings.arguments;
  if (program.empty()) throw UsageError("run needs a program, as in `cubeprobe run -- ./app`");
  parse_workload(settings.query.access);
  const Lookup lookup(settings);
  const Advice advice = advice_within_mask(lookup, settings.query);
  if (const std::error_code error = set_thread_affinity(advice.cpus)) {
    throw Unavailable("can't move to CPUs {}: {}", format_number_list(advice.cpus),
                      error.message());
  }
  Variables variables = openmp_variables(advice, settings.query.bind);
  drop_inherited_placement(variables);
  variables.merge(lookup.inheritance());
  for (const auto& [name, value] : variables) {
    spdlog::debug("{}={}", name, value);
    setenv(name.c_str(), value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
  }

  std::vector<char*> arguments;
  for (std::string& word : program) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // The program takes this process's place, and so gets its signals and gives its exit status.
  execvp(arguments.front(), arguments.data());
  const int error = errno;
  throw Error(error == ENOENT ? ExitCode::not_found : ExitCode::not_executable,
              fmt::format("can't run {:?}: {}", program.front(), errno_text(error)));
}

}  // namespace cubeprobe::app
