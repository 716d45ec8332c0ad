// Runs a plan on this machine.
#pragma once

#include <functional>

#include "lib/pool/pool.hpp"
#include "lib/results/calibration.hpp"
#include "probes/plan.hpp"

namespace cubeprobe {

// Called between samples, on worker 0, with what is going on and the part of the work that is done.
using Progress = std::function<void(std::string_view activity, double done)>;

// The CPU as a report describes it, before anything has run.
DeviceReport describe_cpu(const Machine& machine);

// Gives a report's device, results and times. Steps with a reusable entry in `cached` skip their
// search. Throws Unavailable if the memory or the workers can't be had.
Report run_plan(const Plan& plan, DeviceReport cpu, PoolOptions pool_options,
                const Calibration& cached, const Progress& progress);

}  // namespace cubeprobe
