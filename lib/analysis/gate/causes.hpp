// The findings that would explain a regression.
#pragma once

#include "lib/analysis/gate/comparison.hpp"
#include "lib/analysis/gate/matching.hpp"

namespace cubeprobe::gate {

// The candidate's findings that could have slowed a result that regressed, or that go with lost
// hardware. One that most of the baseline's reports also have explains nothing.
std::vector<Finding> likely_causes(const Comparison& comparison, const Reports& baseline,
                                   const Report& candidate);

}  // namespace cubeprobe::gate
