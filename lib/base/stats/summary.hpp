// Summary statistics. The list of values must not be empty.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace cubeprobe::stats {

// Interpolated between neighbours; `fraction` runs from 0 to 1.
double quantile(std::vector<double> values, double fraction);
// The standard deviation over the mean, or nothing for a single value.
std::optional<double> relative_spread(std::span<const double> values);

}  // namespace cubeprobe::stats
