// OpenCL 1.2 or later devices, numbered across all platforms. Both functions throw Unavailable.
#pragma once

#include "lib/runtime/launch/gpu.hpp"

namespace cubeprobe {

std::vector<GpuFacts> list_opencl_gpus();
std::unique_ptr<Gpu> open_opencl_gpu(const GpuFacts& facts, std::size_t index);

}  // namespace cubeprobe
