// The Timeline method: runs phases in turns, and gives each one's rate over time.
#pragma once

#include "probes/engine/outcome.hpp"

namespace cubeprobe::probes {

// Runs for the step's time, and for one round at least. After an Error or a request to stop, it
// returns what it has. The outcome's `measure_time` is exactly the step's time if the timeline
// reached its end, and otherwise less.
Outcome run_timeline(const Plan& plan, const Step& step, const OpenedTimeline& opened,
                     const Instruments& instruments);

}  // namespace cubeprobe::probes
