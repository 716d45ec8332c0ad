#include "lib/analysis/fleet/placements.hpp"

#include <algorithm>

namespace cubeprobe::fleet {

PlacedLimits::PlacedLimits(const Quantity& result, const Column& twins, const Column& baseline,
                           const gate::Rules& rules, Tests tests) {
  if (!twins.knows_placements()) {
    placed_.push_back(
        {{}, limits_of(result, twins.trusted_values(), baseline.trusted_values(), rules, tests)});
    return;
  }
  for (const HostPlacement& placement : twins.placements()) {
    const std::vector<double> values = twins.in_placement(placement).trusted_values();
    const std::vector<double> before =
        (baseline.knows_placements() ? baseline.in_placement(placement) : baseline)
            .trusted_values();
    if (placed_.empty() || values.size() >= fewest_twins ||
        (baseline.knows_placements() && !before.empty()))
      placed_.push_back({placement, limits_of(result, values, before, rules, tests)});
  }
  gate::Rules without_floors = rules;
  without_floors.floors.clear();
  Quantity of_one = result;
  of_one.name += " on one worker";
  alone_ = limits_of(of_one, twins.on_one_worker().trusted_values(),
                     baseline.on_one_worker().trusted_values(), without_floors, tests);
}

const Distribution* PlacedLimits::of(const Observation& seen) const {
  const auto found = std::ranges::find_if(placed_, [&](const Placed& each) {
    return !each.placement || (seen.placement && are_alike(*each.placement, *seen.placement));
  });
  return found == placed_.end() ? nullptr : &found->limits;
}

}  // namespace cubeprobe::fleet
