#include "lib/analysis/gate/host_drift.hpp"

#include <algorithm>

#include "lib/analysis/gate/blame.hpp"

namespace cubeprobe::gate {
namespace {

// Other guests don't take this much from every rate, as a difference of logarithms.
constexpr double most_common_loss = 0.15;

}  // namespace

HostDrift::HostDrift(std::vector<ComparedValues> rates, double scatter)
    : scatter_(scatter), rates_(std::move(rates)) {
  constexpr std::size_t fewest_rates = 3;
  if (rates_.size() < fewest_rates) {
    rates_.clear();
    return;
  }
  common_loss_ = slowdown_of(std::ranges::min(rates_, {}, slowdown_of));
}

double HostDrift::in_noises(const Quantity& result) const {
  if (rates_.empty() || !is_rate_of_memory(result)) return assumed_drift_in_noises;
  if (common_loss_ > most_common_loss) return 0;
  double shown = 0;  // By the other rates.
  for (const ComparedValues& other : rates_) {
    constexpr double least_noise = 0.001;
    const double noise = std::max(other.change.value_or(Change{}).noise, least_noise);
    if (other.id != result.id) shown = std::max(shown, slowdown_of(other) / noise);
  }
  return shown;
}

bool HostDrift::may_be_heavy_load(const Quantity& result) const {
  constexpr double least_scatter = 1.5;
  constexpr double most_common_loss_under_load = 0.25;
  return !rates_.empty() && is_rate_of_memory(result) && scatter_ > least_scatter &&
         common_loss_ < most_common_loss_under_load;
}

bool HostDrift::is_worth_a_repeat() const {
  return common_loss_ > most_common_loss * 2 / 3;
}

}  // namespace cubeprobe::gate
