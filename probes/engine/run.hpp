// Runs a plan's steps in order, on any target.
#pragma once

#include "lib/report/calibration.hpp"
#include "probes/engine/target.hpp"

namespace cubeprobe::probes {

// Called between samples, on worker 0, with the current activity and the fraction of work done.
using Progress = std::function<void(std::string_view activity, double done)>;

// Returns a report with its device, results and times set. A step with a reusable entry in `cached`
// skips its search. A step that throws an Error fails, and the others go on.
Report run_plan(const Plan& plan, Target& target, DeviceReport device, const Calibration& cached,
                const Progress& progress);

}  // namespace cubeprobe::probes
