// The spread of values among which some, up to nearly half, may be far out.
#pragma once

#include <span>

#include "lib/base/stats/noise.hpp"

namespace cubeprobe::stats {

// Rousseeuw and Croux's Qn, as the standard deviation of the normal part: about the first quartile
// of the distances between two values. It needs two values or more, ascending.
Noise robust_spread(std::span<const double> sorted);

// How far from the median of `count` values, whose robust spread is `spread`, one more value lies
// with this chance.
double outlier_distance(Noise spread, std::size_t count, double chance);

// Summarizes the values without their outliers. Cloud guests are mostly alike, with a few that are
// far slower, and those few would otherwise pass for noise and hide a real change.
Runs usual_runs(std::span<const double> values);

}  // namespace cubeprobe::stats
