// All that an output is made from.
#pragma once

#include <optional>
#include <vector>

#include "lib/analysis/gate/baseline.hpp"
#include "lib/io/words/changes.hpp"
#include "lib/io/words/verdict.hpp"

namespace cubeprobe::views {

// Holds at least one report, or a comparison.
struct ExportInput {
  std::vector<Report> reports;
  std::optional<words::Comparison> comparison;  // The verdict on `reports`.
  std::vector<gate::Sensitivity> bands;         // The range that the baseline allows each result.
  std::vector<HistoryStep> steps;               // They point into `reports`.
};

}  // namespace cubeprobe::views
