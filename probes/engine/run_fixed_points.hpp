// The FixedPoints method: measures a set of points in turns, and reads results from them.
#pragma once

#include "lib/report/calibration.hpp"
#include "probes/engine/outcome.hpp"

namespace cubeprobe::probes {

// A result's source is the cache if `cached` has it with the same configuration.
Outcome run_fixed_points(const Plan& plan, const Step& step, const PointSet& point_set,
                         const Calibration& cached, const Instruments& instruments);

}  // namespace cubeprobe::probes
