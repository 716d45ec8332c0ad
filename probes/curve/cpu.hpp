// The `curve` probe: the rate of an access in each level of cache, and against its working set.
#pragma once

#include "kernels/stream/loop.hpp"
#include "probes/engine/probe.hpp"

namespace cubeprobe::probes::curve {

// The version of hot curves. Version 1 ran on memory's fastest workers, and the value of version 2
// was not the mean of its chart's points.
inline constexpr unsigned hot_curve_version = 3;

// A loop, and the working sets at which it may be the fastest.
struct LoopOption {
  LoopVariant loop;
  Bytes above = 0;
  Bytes up_to = std::numeric_limits<Bytes>::max();
};

// The distinct loops to try at this working set, where each worker has `part` bytes of each array.
std::vector<LoopVariant> hot_loops(std::span<const LoopOption> loop_options, Bytes working_set,
                                   Bytes part, bool stores);

}  // namespace cubeprobe::probes::curve
