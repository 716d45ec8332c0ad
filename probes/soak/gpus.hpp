// Burn-in for GPUs: all at once, each alternating verified copies with multiply-adds.
#pragma once

#include "lib/runtime/devices/gpus.hpp"
#include "probes/engine/run.hpp"

namespace cubeprobe::probes::soak {

// Each GPU copies between two arrays, of `size` together or else of four fifths of its memory.
Report soak_gpus(const Machine& machine, std::span<const ChosenGpu> gpus, Seconds duration,
                 std::optional<Bytes> size, const Progress& progress,
                 const std::function<bool()>& stop_requested);

}  // namespace cubeprobe::probes::soak
