// Takes one subject from search to result.
#pragma once

#include "lib/results/calibration.hpp"
#include "probes/outcome.hpp"

namespace cubeprobe {

// Searches for up to `search_time`, unless `cached` says what to measure. A kernel that computes
// something wrong gives a failed result.
Outcome calibrate(const Plan& plan, const Step& step, Subject subject,
                  const std::optional<CacheEntry>& cached, Seconds search_time,
                  const Instruments& instruments);

}  // namespace cubeprobe
