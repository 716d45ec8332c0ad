// Times the launches, barriers and wake-ups of a real pool.
#pragma once

#include "lib/runtime/pool/nested_pools.hpp"
#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes {

// The timer starts its own pool on the CPUs of `like`, whose workers sleep meanwhile.
std::unique_ptr<LaunchTimer> make_launch_timer(const NestedPools& like, LaunchCost cost,
                                               SchedulerKind scheduler);

}  // namespace cubeprobe::probes
