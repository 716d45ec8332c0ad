#include "probes/command/name.hpp"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

#include "lib/base/system.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::probes::command {
namespace {

namespace fs = std::filesystem;

bool is_among(std::string_view name, std::string_view names) {
  return std::ranges::count(split(names, ' '), name) > 0;
}

// These take a subcommand, such as "run", and then act like a wrapper.
bool has_subcommand(std::string_view name) {
  return is_among(
      name, "apptainer conda cubeprobe mamba micromamba nsys perf pixi poetry singularity uv");
}

// These run the first of their arguments that is a program.
bool is_wrapper(std::string_view name) {
  return has_subcommand(name) ||
         is_among(
             name,
             "chrt env flock hwloc-bind ionice likwid-pin mpiexec mpirun ncu nice nohup numactl "
             "prlimit setarch setsid srun stdbuf strace sudo taskset time timeout unshare "
             "valgrind xvfb-run");
}

// These run the first of their arguments that is a file. A version may follow, as in "python3.12".
bool is_interpreter(std::string_view name) {
  return is_among(
      name.substr(0, name.find_last_not_of("0123456789.") + 1),
      "awk bash bun dash deno dotnet fish gawk julia ksh lua luajit node nodejs octave perl "
      "php pypy pytest python Rscript ruby sh tclsh torchrun zsh");
}

// Only all their arguments together say what these run.
bool is_task_runner(std::string_view name) {
  return is_among(
      name,
      "bazel busybox cargo cmake cProfile ctest docker go gradle gradlew java just make mvn "
      "ninja npm npx pnpm podman pyperf timeit unittest yarn");
}

bool is_starter(std::string_view name) {
  return is_wrapper(name) || is_interpreter(name) || is_task_runner(name);
}

bool is_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

bool is_program(const std::string& word) {
  const auto can_run = [](const fs::path& path) {
    return is_file(path) && access(path.c_str(), X_OK) == 0;
  };
  if (word.find('/') != std::string::npos) return can_run(word);
  return std::ranges::any_of(split(environment("PATH").value_or(""), ':'),
                             [&](const fs::path& folder) { return can_run(folder / word); });
}

// What the starter at the front of `words` runs, with its arguments. Empty if that is not known.
std::span<const std::string> started_by(std::string_view starter,
                                        std::span<const std::string> words) {
  for (std::size_t at = has_subcommand(starter) ? 2 : 1;
       at < words.size() && !is_task_runner(starter); ++at) {
    const std::string& word = words[at];
    if (is_wrapper(starter)) {
      // An option's value may be the name of a program too, as in "srun -p test".
      const std::string& before = words[at - 1];
      const bool may_be_value =
          before.starts_with('-') && before != "--" && before.find('=') == std::string::npos;
      if (is_program(word) &&
          (!may_be_value || word.find('/') != std::string::npos || is_starter(word)))
        return words.subspan(at);
    } else if (is_file(word) || (starter.starts_with("py") && words[at - 1] == "-m")) {
      return words.subspan(at);
    } else if (!word.starts_with('-') && word.find_first_of(" ()") != std::string::npos) {
      break;  // It is code, and any file that follows is only its data.
    }
  }
  return {};
}

}  // namespace

std::string name_of_command(std::span<const std::string> words) {
  while (true) {
    const std::string name = fs::path(words.front()).filename();
    if (words.size() == 1 || !is_starter(name)) return name.empty() ? "command" : name;
    const std::span<const std::string> started = started_by(name, words);
    if (started.empty())
      return fmt::format("{}-{:.6}", name, stable_hash(joined(words.subspan(1), "\n")).substr(10));
    words = started;
  }
}

}  // namespace cubeprobe::probes::command
