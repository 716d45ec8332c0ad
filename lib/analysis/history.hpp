// The lasting changes in a history of reports, and what else changed at the time of each.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/analysis/gate/rules.hpp"
#include "lib/analysis/observations/table.hpp"

namespace cubeprobe {

struct ResultStep : Quantity {
  double before = 0;
  double after = 0;
};

// The results that stepped at one run, or that drifted over the same stretch of runs.
struct HistoryStep {
  const Report* first_run = nullptr;
  const Report* last_run = nullptr;  // Set only if the change was gradual.
  std::string host;                  // Empty if the series is of many hosts with a few runs each.
  std::vector<ResultStep> results;
  // The settings and labels that changed at that run or near it. A gradual change has none, since
  // no one run brought it.
  std::vector<SettingChange> changes;
  // False if the latest runs are too few to tell a step from a passing spell. It has no `changes`.
  bool has_lasted = true;
};

// In order of time. Each model and workload is a series of its own, and so is each host that has
// enough runs for one.
std::vector<HistoryStep> steps_in(std::span<const Report> reports, const gate::Rules& rules);

}  // namespace cubeprobe
