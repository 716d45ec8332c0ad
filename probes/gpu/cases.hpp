// What the probes' cases on a GPU share.
#pragma once

#include "probes/streaming/access.hpp"

namespace cubeprobe {

Case gpu_streaming_case(const Access& access, const GpuScope& scope);
// For passes through the layout. They are slow where the device is really the CPU.
double gpu_effort(const GpuFacts& gpu, const Layout& layout);

}  // namespace cubeprobe
