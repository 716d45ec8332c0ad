// Compares like with like in a fleet of guests, whose hosts place their vCPUs in different ways.
#pragma once

#include <vector>

#include "lib/analysis/fleet/limits.hpp"
#include "lib/analysis/observations/table.hpp"

namespace cubeprobe::fleet {

// One result's limits in each placement that enough twins, or the baseline, have.
class PlacedLimits {
 public:
  PlacedLimits(const Quantity& result, const Column& twins, const Column& baseline,
               const gate::Rules& rules, Tests tests);

  // The limits of the commonest placement, or the only ones outside a guest.
  [[nodiscard]] const Distribution& usual() const { return placed_.front().limits; }
  // In a placement that is too rare to have its own, only a floor can make a value slow.
  [[nodiscard]] const Distribution& of(const Observation& seen) const;
  // The limits for one worker's value, which no placement changes. Null outside a guest.
  [[nodiscard]] const Distribution* on_one_worker() const { return alone_ ? &*alone_ : nullptr; }
  // Whether the limit comes from reports that may be of any placement, as older ones are.
  [[nodiscard]] bool may_mix_placements(Against against) const {
    return against == Against::twins ? !twins_know_
                                     : against == Against::baseline && !baseline_knows_;
  }

 private:
  struct Placed {
    std::optional<HostPlacement> placement;  // Empty if these limits serve every value.
    Distribution limits;
  };

  bool twins_know_;
  bool baseline_knows_;
  std::vector<Placed> placed_;
  Distribution rare_;
  std::optional<Distribution> alone_;
};

}  // namespace cubeprobe::fleet
