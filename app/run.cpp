#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include <unistd.h>

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "app/lookup.hpp"
#include "lib/core/number_list.hpp"
#include "lib/topology/affinity.hpp"

namespace cubeprobe {
namespace {

std::map<std::string, std::string> openmp_variables(const Advice& advice) {
  std::map<std::string, std::string> variables{{"OMP_NUM_THREADS", std::to_string(advice.workers)}};
  if (advice.bind) {
    // In placement order, so that a region with fewer threads is well placed too.
    variables["OMP_PLACES"] = fmt::format("{{{}}}", fmt::join(advice.cpus, "},{"));
    variables["OMP_PROC_BIND"] = "close";
  }
  return variables;
}

}  // namespace

ExitCode run_command(const Settings& settings) {
  std::vector<std::string> program = settings.arguments;
  if (program.empty()) throw UsageError("run needs a program, as in `cubeprobe run -- ./app`");
  const Lookup lookup(settings);
  const Advice advice = answer(lookup, settings.query).advice;
  if (const std::vector<CpuId> mask = thread_affinity(); !std::ranges::all_of(
          advice.cpus, [&](CpuId cpu) { return std::ranges::count(mask, cpu) > 0; })) {
    spdlog::warn("leaving CPUs {} for {}, which the outer `cubeprobe run` could use",
                 format_number_list(mask), format_number_list(advice.cpus));
  }
  if (const std::error_code error = set_thread_affinity(advice.cpus)) {
    throw Unavailable("can't move to CPUs {}: {}", format_number_list(advice.cpus),
                      error.message());
  }
  std::map<std::string, std::string> variables = openmp_variables(advice);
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

}  // namespace cubeprobe
