// Judges one group of twins (nodes of the same kind): first their hardware, then each result.
#pragma once

#include "lib/analysis/fleet/limits.hpp"
#include "lib/analysis/fleet/problems.hpp"
#include "lib/analysis/fleet/twins.hpp"

namespace cubeprobe::fleet {

struct FleetContext {
  const gate::Rules& rules;
  std::span<const Node> baseline;
  Tests tests;
  NodeProblems& problems;
  std::vector<Outlier>& outliers;
};

Group judge_group(const Twins& twins, std::size_t number, const FleetContext& context);

}  // namespace cubeprobe::fleet
