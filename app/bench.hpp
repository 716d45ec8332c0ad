// This machine as the gate measures it: each run is a new process, followed by the user's
// benchmark.
#pragma once

#include "app/config/settings.hpp"
#include "lib/analysis/gate/check.hpp"

namespace cubeprobe::app {

// Its progress bar expects up to `most_runs`, and it waits for `pause` between two of them.
gate::Bench bench_for(const Settings& settings, std::span<const Report> baseline,
                      std::size_t most_runs, Seconds pause);

// The unit of each result that the user's command and --metric will add.
gate::ResultUnits own_result_units(const Settings& settings);

}  // namespace cubeprobe::app
