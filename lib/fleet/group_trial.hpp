// Judges one set of twins: first their hardware, and then each result.
#pragma once

#include "lib/fleet/charges.hpp"
#include "lib/fleet/limits.hpp"
#include "lib/fleet/twins.hpp"

namespace cubeprobe {

// What the groups of a fleet share.
struct Court {
  const Rules& rules;
  std::span<const Node> baseline;
  Tests tests;
  Charges& charges;
  std::vector<Outlier>& outliers;
};

Group try_group(const Twins& twins, std::size_t number, const Court& court);

}  // namespace cubeprobe
