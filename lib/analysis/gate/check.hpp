// The two things that the gate does with a machine: record a baseline, and check against one.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lib/analysis/gate/judge.hpp"

namespace cubeprobe::gate {

// How the gate reaches a machine. Tests give it a simulated one.
struct Bench {
  // The machine, with no results: under a saved report's workload, or else under the user's.
  std::function<Report(const Report* workload)> describe;
  // One run. It repeats the workload, the sizes and the configurations of `to_repeat`, if that is
  // given, and measures for at most `limit`. `number` counts from 0.
  std::function<Report(const Report* to_repeat, std::optional<Seconds> limit, std::size_t number)>
      measure;
  std::function<Seconds()> elapsed;  // Since the command began.
};

// Makes `count` runs for a baseline. The first one without doubts finds the configurations, unless
// the `stored` baseline has such a run of this machine. Later runs repeat them, so that variation
// in the search doesn't count as noise. Throws an Error if a result fails.
std::vector<Report> record_runs(const Bench& bench, std::size_t count,
                                std::span<const Report> stored = {});

struct CheckOptions {
  std::size_t repeats = 0;
  // A repeat that would overrun the budget is skipped, unless it is to confirm a first regression.
  std::optional<Seconds> budget;
  bool workload_is_chosen = false;  // By the user. Otherwise the baseline's usual one is checked.
};

struct Checked {
  std::vector<Report> runs;
  Judgement judgement;
};

// Hosted runners of one model come in several sizes, and `check --learn` learns each by itself.
std::vector<Report> without_other_machine_sizes(std::vector<Report> baseline, const Bench& bench);

// The baseline's report whose workload a check would run. Null if it has none of this model, or if
// the check is to learn a new workload.
const Report* workload_to_check(std::span<const Report> baseline, const Rules& rules,
                                const CheckOptions& options, const Bench& bench);

// Measures and judges until the verdict is final, or the repeats or the time run out. With
// `rules.learns`, a model that the baseline lacks gets the runs to start it with.
Checked check(std::span<const Report> baseline, const Rules& rules, const CheckOptions& options,
              const Bench& bench);

}  // namespace cubeprobe::gate
