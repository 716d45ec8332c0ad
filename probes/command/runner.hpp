// Runs a user's command, and takes its time or the figure that it prints.
#pragma once

#include "lib/base/repeated_input.hpp"
#include "lib/measure/benchmark.hpp"
#include "lib/report/advice.hpp"
#include "lib/report/result_id.hpp"
#include "probes/command/figure.hpp"

namespace cubeprobe::probes::command {

struct CommandOptions {
  std::optional<std::string> name;      // By default, `name_of_command` gives it.
  std::optional<FigurePattern> figure;  // By default, the whole process is timed.
  std::optional<Seconds> timeout;       // By default, it follows from the command's usual time.

  [[nodiscard]] std::string name_for(std::span<const std::string> words) const;
  [[nodiscard]] ResultId id_for(std::span<const std::string> words) const {
    return {"app", "command", name_for(words)};
  }
  [[nodiscard]] std::string unit() const { return figure ? figure->unit() : "s"; }
};

struct ProgramRun {
  Sample sample;  // Its rate is the program's figure, or 1 over its time. It may have failed.
  Seconds wall{};
  std::uint64_t page_faults = 0;
  // The rest describes a failure.
  std::optional<int> status;  // Empty if the program had to be ended.
  std::string failure;        // Such as "failed with status 1".
  std::string last_output;

  // Logs the output and throws Unavailable if it failed. `subject` is such as "the old command".
  void require_success(std::string_view subject) const;
};

// Each sample of a candidate is one call of `run`.
Benchmark benchmark_of(std::vector<Variant> variants, const std::function<Sample(Choice)>& run);

class Runner {
 public:
  enum class Output { hidden, to_standard_error };

  // Until a run has shown the command's usual time, one may take an hour, or a user's `budget`.
  Runner(CommandOptions options, Output output, std::optional<Seconds> budget = {});

  [[nodiscard]] const CommandOptions& options() const { return options_; }
  void expect(Seconds usual_time) { usual_time_ = usual_time; }
  // Unless --timeout says otherwise, the run is ended after `most`.
  ProgramRun run(std::span<const std::string> words, const Advice* advice = nullptr,
                 Seconds most = Seconds::max());

 private:
  CommandOptions options_;
  Output output_;
  std::optional<Seconds> budget_;
  std::optional<Seconds> usual_time_;
  RepeatedInput input_;
};

}  // namespace cubeprobe::probes::command
