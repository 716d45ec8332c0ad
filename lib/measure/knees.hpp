// Finds the working sets at which a rate falls from one plateau to the next.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace cubeprobe {

// Ascending, as the sizes are. A knee lies where a third of a fall of a tenth or more has happened.
std::vector<double> find_knees(std::span<const double> sizes, std::span<const double> rates);

// The knee for each of the expected sizes, keeping their order. Those sizes only decide which are
// left out, where the two lists differ in length.
std::vector<std::optional<double>> match_knees(std::span<const double> knees,
                                               std::span<const double> expected);

}  // namespace cubeprobe
