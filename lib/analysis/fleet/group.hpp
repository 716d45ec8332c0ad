// Judges one group of twins (nodes of the same kind): first their hardware, then each result.
#pragma once

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/analysis/fleet/limits.hpp"
#include "lib/analysis/fleet/twins.hpp"

namespace cubeprobe::fleet {

struct Standards {
  const gate::Rules& rules;
  std::span<const Run> baseline;
  const std::string& group_label;
  Tests tests;
};

struct JudgedGroup {
  Group group;
  std::vector<NodeVerdict> nodes;  // In the order of Twins::all.
};

JudgedGroup judge_group(const Twins& twins, std::size_t number, const Standards& standards);

}  // namespace cubeprobe::fleet
