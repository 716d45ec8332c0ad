// How a sweep's time is shared between its results, and between searching and measuring.
#pragma once

#include <optional>

#include "lib/measure/measurement.hpp"

namespace cubeprobe {

// A quota is enforced by the period, so a shorter measurement can fall between two throttlings.
inline constexpr int quota_periods_to_span = 10;

// For each result. Measuring gets the same time whether or not there was a search.
struct Allowance {
  Seconds search{};
  MeasureTime measure;
};

// With no budget, the time grows with the number of workers, and under a quota.
Allowance allot(std::optional<Seconds> budget, std::size_t results, std::size_t most_workers,
                std::optional<Seconds> quota_period);

// For the search of result `index`, after `spent` on those before it. It gains some of what they
// left, and makes up for what they overran.
Seconds search_time(const Allowance& allowance, std::size_t index, Seconds spent);

}  // namespace cubeprobe
