#include "lib/measure/budget.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cubeprobe {

Allowance allot(std::optional<Seconds> budget, double effort, std::size_t most_workers,
                std::optional<Seconds> quota_period, Pace pace) {
  constexpr Seconds longest_least_time(1.5);
  // Measuring ends on a whole round, so it needs room past the span that it must cover.
  constexpr double least_share = 0.8;
  const Seconds quota_time = quota_period.value_or(Seconds{}) * quota_periods_to_span / least_share;

  // Each doubling of the workers adds counts to rank and to measure. From 32 workers on, every case
  // gets the time of Pace::patient.
  const double doublings = std::log2(std::max(static_cast<double>(most_workers) / 2, 1.0));
  const double least_patience = std::array{0.0, 0.4, 1.0}.at(static_cast<std::size_t>(pace));
  const double patience = std::clamp(doublings / 4, least_patience, 1.0);
  Seconds search = search_sample_time(most_workers) * std::lerp(340, 800, patience) * effort;
  Seconds measure =
      std::max({Seconds(std::lerp(0.2, 0.5, patience)) * effort, worth_keeping, quota_time});
  if (budget) {
    // The other 3% covers the sample or check that is under way when time runs out.
    const Seconds each = *budget * 0.97;
    measure = std::clamp(std::max(quota_time, worth_keeping), each * 0.4, each * 0.75);
    search = each - measure;
  }
  const Seconds least = std::min(measure, std::max(longest_least_time, quota_time)) * least_share;
  return {search, {least, measure}};
}

Allowance mostly_measuring(Allowance allowance) {
  const Seconds moved = allowance.search * 0.9;
  return {allowance.search - moved,
          {allowance.measure.least + moved / 2, allowance.measure.most + moved}};
}

Seconds search_time(const Allowance& allowance, Seconds left) {
  return std::clamp(allowance.search + left, Seconds{}, allowance.search * 1.5);
}

}  // namespace cubeprobe
