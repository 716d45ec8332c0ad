// Finds the working sets at which a rate falls from one plateau to the next.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace cubeprobe::stats {

struct Knee {
  double size = 0;  // Where half of the fall has happened.
  double fall = 0;  // The logarithm of the rate before it over the rate after it.
};

// `sizes` must ascend, and the knees are returned in that order.
std::vector<Knee> find_knees(std::span<const double> sizes, std::span<const double> rates);

// Matches knees to the `expected` cache sizes, in order, and returns each level's knee size. A
// knee's steepness counts as much as its nearness to the expected size.
std::vector<std::optional<double>> match_knees(std::span<const Knee> knees,
                                               std::span<const double> expected);

}  // namespace cubeprobe::stats
