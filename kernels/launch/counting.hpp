// Kernels that do nothing but prove that they ran, for timing the launch itself.
//
// Their output is a u64 counter for each unit, `counter_words` apart.
#pragma once

#include <memory>

#include "lib/launch/device.hpp"
#include "lib/pool/task.hpp"

namespace cubeprobe {

inline constexpr std::size_t counter_words = false_sharing_bytes / sizeof(std::uint64_t);

// Each unit adds one to its counter.
std::unique_ptr<Kernel> count_kernel(Placement placement);

// Each unit passes its cube's barrier as often as the u64 scalar says, and adds that number.
std::unique_ptr<Kernel> barrier_kernel();

}  // namespace cubeprobe
