// The calling thread's CPU affinity. Linux only.
#pragma once

#include <span>
#include <system_error>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// Ascending.
std::vector<CpuId> thread_affinity();
std::error_code set_thread_affinity(std::span<const CpuId> cpus);

}  // namespace cubeprobe
