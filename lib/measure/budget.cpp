#include "lib/measure/budget.hpp"

#include <algorithm>

namespace cubeprobe {

Allowance allot(std::optional<Seconds> budget, std::size_t results, std::size_t most_workers,
                std::optional<Seconds> quota_period) {
  constexpr double usual_search_samples = 800;
  constexpr Seconds usual_measure_time(0.5);
  constexpr Seconds longest_least_time(1.5);
  // Measuring ends on a whole round, so it needs room past the span that it must cover.
  constexpr double least_share = 0.8;
  const Seconds quota_time = quota_period.value_or(Seconds{}) * quota_periods_to_span / least_share;

  Seconds search = search_sample_time(most_workers) * usual_search_samples;
  Seconds measure = std::max(usual_measure_time, quota_time);
  if (budget) {
    // The rest is for the sample or check that is under way when time runs out.
    const Seconds each = *budget * 0.97 / static_cast<double>(results);
    measure = std::clamp(quota_time, each * 0.4, each * 0.75);
    search = each - measure;
  }
  const Seconds least = std::min(measure, std::max(longest_least_time, quota_time)) * least_share;
  return {search, {least, measure}};
}

Seconds search_time(const Allowance& allowance, std::size_t index, Seconds spent) {
  const Seconds due = (allowance.search + allowance.measure.most) * static_cast<double>(index);
  return std::clamp(allowance.search + due - spent, Seconds{}, allowance.search * 1.5);
}

}  // namespace cubeprobe
