// The lasting steps in a history of reports, and what changed at the time of each.
#pragma once

#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

struct ResultStep {
  std::string id;
  std::string unit;
  double before = 0;
  double after = 0;
};

// The results that stepped at one run.
struct HistoryStep {
  const Report* first_run = nullptr;
  std::string host;  // Empty if the series is of many hosts with a few runs each.
  std::vector<ResultStep> results;
  std::vector<Difference> changes;  // The settings and labels that changed at that run or near it.

  // "kernel 6.1 to 6.8, commit abc to def", or that nothing recorded changed.
  [[nodiscard]] std::string changes_text() const;
  [[nodiscard]] std::string text() const;
};

// In order of time. Each model and workload is a series of its own, and so is each host that has
// enough runs for one.
std::vector<HistoryStep> steps_in(std::span<const Report> reports, const Rules& rules);

}  // namespace cubeprobe::gate
