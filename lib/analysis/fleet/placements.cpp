#include "lib/analysis/fleet/placements.hpp"

#include <algorithm>
#include <cmath>

namespace cubeprobe::fleet {
namespace {

// A rate that is lower than a move would explain leaves its node inconclusive.
Distribution for_rare_placements(Distribution usual) {
  for (SlowLimit& limit : usual.limits) {
    if (limit.against != Against::floor) limit.bound = usual.higher_is_better ? 0 : HUGE_VAL;
  }
  usual.doubtful_from.reset();
  if (usual.higher_is_better && !usual.limits.empty() &&
      usual.limits.front().against != Against::floor)
    usual.doubtful_from = usual.limits.front().reference / most_gain_of_a_move;
  return usual;
}

}  // namespace

PlacedLimits::PlacedLimits(const Quantity& result, const Column& twins, const Column& baseline,
                           const gate::Rules& rules, Tests tests)
    : twins_know_(twins.knows_placements()), baseline_knows_(baseline.knows_placements()) {
  const std::vector<HostPlacement> placements = twins.placements();
  if (twins_know_) {
    for (const HostPlacement& placement : placements) {
      const std::vector<double> values = twins.in_placement(placement).trusted_values();
      const std::vector<double> before =
          (baseline_knows_ ? baseline.in_placement(placement) : baseline).trusted_values();
      if (placed_.empty() || values.size() >= fewest_twins || (baseline_knows_ && !before.empty()))
        placed_.push_back({placement, limits_of(result, values, before, rules, tests)});
    }
  } else {
    placed_.push_back(
        {{}, limits_of(result, twins.trusted_values(), baseline.trusted_values(), rules, tests)});
  }
  if (placements.empty()) return;
  rare_ = for_rare_placements(usual());
  Quantity of_one = result;
  of_one.name += " on one worker";
  alone_ = limits_of(of_one, twins.on_one_worker().trusted_values(),
                     baseline.on_one_worker().trusted_values(), rules.without_floors(), tests);
}

const Distribution& PlacedLimits::of(const Observation& seen) const {
  const auto found = std::ranges::find_if(placed_, [&](const Placed& each) {
    return !each.placement || (seen.placement && are_alike(*each.placement, *seen.placement));
  });
  return found == placed_.end() ? rare_ : found->limits;
}

}  // namespace cubeprobe::fleet
