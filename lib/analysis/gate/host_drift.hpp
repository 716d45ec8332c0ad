// How much of a guest's loss may be the work of its host's other guests.
//
// Those can't be seen. They move all the rates of memory at once, each by a like multiple of its
// own noise, so a steady rate hardly moves while a noisy one falls far. A fault has no such
// pattern.
#pragma once

#include <vector>

#include "lib/analysis/gate/judgement.hpp"

namespace cubeprobe::gate {

// What is allowed for where no other rate shows the drift, in multiples of the noise within a
// sitting.
inline constexpr double assumed_drift_in_noises = 6;

inline bool is_rate_of_memory(const Quantity& result) {
  return result.kind == ResultKind::memory_sweep && result.id.is_of_cpu();
}

class HostDrift {
 public:
  // `rates` are those of memory that have a change from the baseline. `scatter` is the spread of
  // their samples, as a multiple of the baseline's.
  HostDrift(std::vector<ComparedValues> rates, double scatter);

  // How far the host may have moved this result, as a multiple of its noise.
  [[nodiscard]] double in_noises(const Quantity& result) const;
  // Whether the rates have all fallen so far that another run may well show a regression.
  [[nodiscard]] bool is_worth_a_repeat() const;
  // Whether a spell of heavy load could explain any loss of this result. Such load comes in bursts,
  // which scatter the samples, and it still spares the steadiest rate.
  [[nodiscard]] bool may_be_heavy_load(const Quantity& result) const;

 private:
  double scatter_;
  std::vector<ComparedValues> rates_;  // Empty if they are too few.
  double common_loss_ = 0;             // The least slowdown among them.
};

}  // namespace cubeprobe::gate
