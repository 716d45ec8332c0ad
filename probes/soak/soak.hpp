// Burn-in: checks most of the memory and loads every core, in turns, for a given time.
#pragma once

#include "lib/runtime/pool/pool.hpp"
#include "probes/engine/run.hpp"
#include "probes/soak/plan.hpp"

namespace cubeprobe::probes::soak {

// It ends early at a wrong result, or soon after `stop_requested` gives true, and reports what it
// has by then. Throws Unavailable if the memory or the workers can't be had.
Report run_soak(const SoakPlan& plan, PoolOptions pool_options, const Progress& progress,
                const std::function<bool()>& stop_requested);

}  // namespace cubeprobe::probes::soak
