// The `curve` probe: the rate of an access in each level of cache, and against its working set.
#pragma once

#include "kernels/stream/loop.hpp"
#include "probes/probe.hpp"

namespace cubeprobe {

// What may be fastest where each worker has `part` bytes of each array, given the winner of the
// level that holds any such part.
std::vector<LoopVariant> hot_loops(Bytes part, bool stores,
                                   const std::function<LoopVariant(Bytes part)>& of_level);

}  // namespace cubeprobe
