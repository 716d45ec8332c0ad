#include "probes/command/name.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <unistd.h>

#include "lib/base/system.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::probes::command {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string_view>;

// These run the first of their arguments that is a program.
bool is_wrapper(std::string_view name) {
  static const Names names{
      "apptainer",  "chrt",    "conda",   "cubeprobe",   "env",     "ionice",  "mamba",
      "micromamba", "mpiexec", "mpirun",  "nice",        "nohup",   "numactl", "perf",
      "pixi",       "poetry",  "setarch", "singularity", "srun",    "stdbuf",  "sudo",
      "taskset",    "time",    "timeout", "uv",          "xvfb-run"};
  return names.contains(name);
}

// These run the first of their arguments that is a file.
bool is_interpreter(std::string_view name) {
  static const Names names{"bash",   "bun",     "dash",   "deno", "dotnet",   "julia", "lua",
                           "luajit", "node",    "octave", "perl", "php",      "pypy",  "pytest",
                           "python", "Rscript", "ruby",   "sh",   "torchrun", "zsh"};
  // As in "python3.12".
  return names.contains(name.substr(0, name.find_last_not_of("0123456789.") + 1));
}

// Only all their arguments together say what these run.
bool is_task_runner(std::string_view name) {
  static const Names names{"bazel",  "busybox", "cargo", "cmake",  "ctest", "docker", "go",
                           "gradle", "gradlew", "java",  "just",   "make",  "mvn",    "ninja",
                           "npm",    "npx",     "pnpm",  "podman", "yarn"};
  return names.contains(name);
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
  for (std::size_t at = 1; at < words.size() && !is_task_runner(starter); ++at) {
    const std::string& word = words[at];
    if (is_wrapper(starter)) {
      if (is_program(word)) return words.subspan(at);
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
    if (words.size() == 1 || !(is_wrapper(name) || is_interpreter(name) || is_task_runner(name)))
      return name.empty() ? "command" : name;
    const std::span<const std::string> started = started_by(name, words);
    if (started.empty())
      return fmt::format("{}-{:.6}", name, stable_hash(joined(words.subspan(1), "\n")).substr(10));
    words = started;
  }
}

}  // namespace cubeprobe::probes::command
