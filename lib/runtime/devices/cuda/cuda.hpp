// NVIDIA GPUs, through the static CUDA runtime, which finds the driver on first use.
#pragma once

#include "lib/runtime/launch/gpu.hpp"

namespace cubeprobe {

// Creates no context, so it uses no GPU resources. Throws Unavailable.
std::vector<GpuFacts> list_cuda_gpus();
// Throws Unavailable.
std::unique_ptr<Gpu> open_cuda_gpu(const GpuFacts& facts, std::size_t index);

}  // namespace cubeprobe
