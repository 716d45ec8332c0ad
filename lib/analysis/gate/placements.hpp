// Compares like with like in a guest whose host moves its vCPUs.
#pragma once

#include <optional>

#include "lib/analysis/gate/statistics.hpp"

namespace cubeprobe::gate {

// Judges the trusted values of `now`, of which there must be one, as `judge_values` does.
//
// In a guest it takes the runs of the candidate's commonest placement, and the baseline's runs in
// that placement. If the baseline has too few there to show their noise, one worker's values are
// judged too. Nothing if there are neither, and no floor.
std::optional<JudgedResult> judge_like_with_like(const Quantity& result, const Column& before,
                                                 const Column& now, const TestSetup& setup);

}  // namespace cubeprobe::gate
