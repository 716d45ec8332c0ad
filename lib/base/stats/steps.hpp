// Finds the lasting changes in a series of runs: abrupt steps, and gradual drifts.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace cubeprobe::stats {

// A level must hold for this many runs.
inline constexpr std::size_t shortest_level = 5;

struct Step {
  std::size_t first = 0;  // The first run of the new level, or of a drift.
  std::size_t last = 0;   // The last run of a drift. For an abrupt step it is `first`.
  double before = 0;
  double after = 0;

  [[nodiscard]] bool is_gradual() const { return last != first; }
};

// A step is where the medians of up to 30 runs before and after differ by more than both `least`, a
// difference of logarithms, and the noise, and a rank test tells the two sides apart. A drift is a
// stretch that changes by as much, and that a line fits as well as steps do. `values` are above 0
// and in order of time.
std::vector<Step> find_steps(std::span<const double> values, double least);

// A step to a level that the last values have all held, two at least, but too few for `find_steps`.
std::optional<Step> latest_short_level(std::span<const double> values, double least);

}  // namespace cubeprobe::stats
