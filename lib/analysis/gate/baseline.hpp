// Which of a baseline's runs a machine is judged against, and what they can detect.
#pragma once

#include <span>
#include <vector>

#include "lib/analysis/gate/statistics.hpp"

namespace cubeprobe::gate {

// The baseline's runs that have no mismatch and are nearest to the candidate in hardware.
Runs matching_runs(std::span<const Run> baseline, const Run& candidate);

// Among the reports of the candidate's model and method, the newest with the most common workload.
// Reports with the candidate's memory policy are preferred. Null if there is none.
const Report* usual_of_model(std::span<const Report> reports, const Report& candidate);

// The run whose configurations the others agree with most, preferring the latest versions of the
// results. A tie goes to the newest. `runs` must not be empty.
const Run& typical_run(const Runs& runs);

// What a baseline holds for one machine.
struct BaselineSummary {
  std::size_t total = 0;
  std::size_t matching = 0;  // The runs of this machine and workload.
  std::size_t check_runs = 0;
  std::vector<Sensitivity> results;
  std::vector<Quantity> doubted;  // The results that have no trusted value.
  Doubts doubts;                  // The doubts of those results.
};

// The sensitivities are for a check of `check_runs` runs like `candidate`.
BaselineSummary summary_of(std::span<const Report> baseline, const Report& candidate,
                           const Rules& rules, std::size_t check_runs);

}  // namespace cubeprobe::gate
