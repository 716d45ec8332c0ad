// Summaries of samples. None takes an empty list.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/measure/subject.hpp"

namespace cubeprobe {

inline double rate(const Sample& sample) {
  return sample.work / sample.elapsed.count();
}

// Total work over total time.
double sustained_rate(std::span<const Sample> samples);
// Interpolated between neighbours; `fraction` runs from 0 to 1.
double quantile(std::vector<double> values, double fraction);
// The standard deviation over the mean. One value has none.
std::optional<double> relative_spread(std::span<const double> values);

}  // namespace cubeprobe
