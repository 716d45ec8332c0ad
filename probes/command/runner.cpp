#include "probes/command/runner.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include <unistd.h>

#include <spdlog/spdlog.h>

#include "lib/base/text.hpp"
#include "lib/base/timed_process.hpp"
#include "probes/command/name.hpp"
#include "probes/command/start.hpp"

namespace cubeprobe::probes::command {
namespace {

// A run is taken to be hung after this many times its usual time, but never sooner than the least.
constexpr double hung_factor = 10;
constexpr Seconds least_timeout(10);

// The end of what a program writes to one stream.
struct Tail {
  std::size_t most = 0;
  bool is_shown = false;
  std::string text;

  void operator()(std::string_view more) {
    if (is_shown) std::ignore = write(STDERR_FILENO, more.data(), more.size());
    text += more;
    if (text.size() > 2 * most) text.erase(0, text.size() - most);
  }
};

// Either mistake would put arguments, which may be secret, into names and errors.
void refuse_mistyped_program(const std::string& program) {
  const std::size_t end = program.find_first_of(" \t\n=");
  if (std::error_code missing;
      end == std::string::npos || std::filesystem::exists(program, missing))
    return;
  throw UsageError(
      "there is no program {:?}; {}", program.substr(0, end + 1) + "...",
      program[end] == '=' ? "put `env` before a variable" : "put no quotes around a whole command");
}

std::string failure_of(const TimedProcess& timed, std::optional<Seconds> usual_time) {
  if (timed.waited_for_terminal)
    return "tried to use the terminal, as for a password; it must run without one";
  if (!timed.status) {
    return fmt::format(
        "was ended as hung after {}{}; --timeout sets that time", format_age(timed.time),
        usual_time ? fmt::format(", where {} is usual", format_time(*usual_time)) : "");
  }
  if (*timed.status == static_cast<int>(ExitCode::not_found))
    return "was not found, or exited with status 127";
  if (*timed.status == static_cast<int>(ExitCode::not_executable))
    return "could not be started, or exited with status 126";
  return *timed.status == 0 ? "" : fmt::format("failed with status {}", *timed.status);
}

bool try_to_apply(const Advice& advice) {
  try {
    apply_advice(advice);
    return true;
  } catch (const Unavailable& error) {
    spdlog::error("{}", error.what());
    return false;
  }
}

void take_figure(ProgramRun& run, const FigurePattern& pattern, std::string_view output,
                 std::string_view errors) {
  try {
    std::optional<double> figure = pattern.find_in(output);
    if (!figure) figure = pattern.find_in(errors);
    if (!figure) {
      run.failure = "printed no line that the regular expression matches";
    } else {
      run.sample =
          pattern.unit() == "s" ? Sample{1, Seconds(*figure)} : Sample{*figure, Seconds(1)};
    }
  } catch (const UsageError& error) {
    run.failure = fmt::format("printed a figure that can't be used: {}", error.what());
  }
}

}  // namespace

std::string CommandOptions::name_for(std::span<const std::string> words) const {
  refuse_mistyped_program(words.front());
  return name ? *name : name_of_command(words);
}

void ProgramRun::require_success(std::string_view subject) const {
  if (failure.empty()) return;
  constexpr std::size_t most_lines = 8;
  std::vector<std::string> lines = lines_of(last_output);
  std::erase(lines, "");
  for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_lines)))
    spdlog::error("it printed: {:.200}", printable(line));
  throw Unavailable("{} {}", subject, failure);
}

Benchmark benchmark_of(std::vector<Variant> variants, const std::function<Sample(Choice)>& run) {
  return {std::move(variants), [run](Choice choice) {
            return Candidate{[run, choice](Seconds /*about*/) { return run(choice); }, [] {}};
          }};
}

Runner::Runner(CommandOptions options, Output output, std::optional<Seconds> budget)
    : options_(std::move(options)), output_(output), budget_(budget) {}

ProgramRun Runner::run(std::span<const std::string> words, const Advice* advice, Seconds most) {
  refuse_mistyped_program(words.front());
  const Seconds patience =
      usual_time_ ? *usual_time_ * hung_factor : budget_.value_or(std::chrono::hours(1));
  const bool is_shown = output_ == Output::to_standard_error;
  Tail output{options_.figure ? 4 * mib : 4 * kib, is_shown};
  Tail errors = output;
  TimedProcessOptions process{
      .limit = options_.timeout.value_or(std::min(most, std::max(least_timeout, patience))),
      .unread = is_shown ? STDERR_FILENO : -1};
  // Reading a program's output takes time from it, so only what is needed is read.
  if (options_.figure) process.output = std::ref(output);
  if (options_.figure || !is_shown) process.errors = std::ref(errors);
  if (advice != nullptr) process.prepare = [&] { return try_to_apply(*advice); };

  const TimedProcess timed = time_process(words, input_, process);
  ProgramRun run{{}, timed.time, timed.page_faults, timed.status, failure_of(timed, usual_time_)};
  if (run.failure.empty() && options_.figure) {
    take_figure(run, *options_.figure, output.text, errors.text);
  } else if (run.failure.empty()) {
    run.sample = {1, timed.time};
  }
  if (run.failure.empty() && !usual_time_) usual_time_ = timed.time;
  if (!run.failure.empty() && !is_shown) run.last_output = errors.text + "\n" + output.text;
  return run;
}

}  // namespace cubeprobe::probes::command
