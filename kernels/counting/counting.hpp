// Kernels that do nothing but prove that they ran, for timing the launch itself.
//
// Their output is a u64 counter for each unit, `counter_words` apart.
#pragma once

#include <memory>

#include "lib/runtime/launch/device.hpp"
#include "lib/runtime/pool/task.hpp"

namespace cubeprobe {

inline constexpr std::size_t counter_words = false_sharing_bytes / sizeof(std::uint64_t);

// Each unit adds one to its counter.
std::unique_ptr<Kernel> count_kernel(Placement placement);

// The words of the barrier kernel's second output.
struct BarrierWords {
  static constexpr std::size_t duration_ns = 0;  // Input: how long to run.
  static constexpr std::size_t barriers = 1;  // Input: the most to pass. Lowered at the deadline.
  static constexpr std::size_t elapsed_ns = 2;
  static constexpr std::size_t count = 3;
};

// The units pass their cube's barrier until a deadline, and each adds its passes to its counter.
std::unique_ptr<Kernel> barrier_kernel();

}  // namespace cubeprobe
