// Finds how a user's program runs fastest, and proves any gain with fresh runs.
#pragma once

#include "lib/measure/sampler.hpp"
#include "lib/report/tuning.hpp"
#include "probes/command/runner.hpp"

namespace cubeprobe::probes::command {

inline constexpr Seconds usual_tuning_budget = std::chrono::minutes(2);

// A real program, or a test's model of one.
struct Tunable {
  std::string name;
  std::string unit;
  bool takes_threads = false;  // Its command has "{threads}".
  // One run, which is ended after `most`.
  std::function<ProgramRun(const Advice& advice, Seconds most)> run;
  Clock clock;
};

struct TuneOptions {
  // By default it is the usual one, or what the fewest useful runs take if that is longer.
  std::optional<Seconds> budget;
  std::vector<std::size_t> likely_threads;  // From the sweep.
  bool may_get_huge_pages = false;          // The kernel gives them only to programs that ask.
  std::uint32_t seed = 0;
  std::function<void(const ProgramSetting& next, double done)> progress = [](const auto&, double) {
  };
};

// Throws Unavailable if the program works under no setting.
Tuning tune(const Tunable& program, const Machine& machine, const TuneOptions& options);

}  // namespace cubeprobe::probes::command
