// All that an output is made from.
#pragma once

#include <optional>
#include <vector>

#include "lib/analysis/gate/change.hpp"
#include "lib/analysis/gate/steps.hpp"

namespace cubeprobe::views {

// Holds at least one report, or a comparison.
struct ExportInput {
  std::vector<Report> reports;
  std::optional<gate::Comparison> comparison;  // The verdict on `reports`.
  std::vector<gate::Sensitivity> bands;        // The range that the baseline allows each result.
  std::vector<gate::HistoryStep> steps;        // They point into `reports`.
};

}  // namespace cubeprobe::views
