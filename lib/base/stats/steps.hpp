// Finds the lasting steps in a series of runs.
#pragma once

#include <span>
#include <vector>

namespace cubeprobe::stats {

// A level must hold for this many runs.
inline constexpr std::size_t shortest_level = 5;

struct Step {
  std::size_t first = 0;  // The first run of the new level.
  double before = 0;      // The medians of the runs on either side.
  double after = 0;
};

// A step is where the medians of up to 30 runs before and after differ by more than both `least`, a
// difference of logarithms, and the noise, and a rank test tells the two sides apart. `values` are
// above 0 and in order of time.
std::vector<Step> find_steps(std::span<const double> values, double least);

}  // namespace cubeprobe::stats
