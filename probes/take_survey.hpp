// Takes one survey from its stations to its results.
#pragma once

#include "lib/results/calibration.hpp"
#include "probes/outcome.hpp"

namespace cubeprobe {

// A result's source is the cache if `cached` has it with the same configuration. A kernel that
// computes something wrong fails them all.
Outcome take_survey(const Plan& plan, const Step& step, const Survey& survey,
                    const Calibration& cached, const Instruments& instruments);

}  // namespace cubeprobe
