// The Search method: finds the best configuration of a benchmark, and measures it.
#pragma once

#include "lib/report/calibration.hpp"
#include "probes/engine/outcome.hpp"

namespace cubeprobe::probes {

// Searches for up to `search_time`, unless `cached` says what to measure.
Outcome run_search(const Plan& plan, const Step& step, Benchmark benchmark,
                   const std::optional<CacheEntry>& cached, Seconds search_time,
                   const Instruments& instruments);

}  // namespace cubeprobe::probes
