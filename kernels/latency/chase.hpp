// A chase of pointers, in which no load can start before the last has ended.
//
// Bindings: those of kernels/timed.hpp, then the lines as a u64 output, and a second u64 scalar.
#pragma once

#include <memory>

#include "kernels/latency/cycle.hpp"
#include "kernels/timed.hpp"

namespace cubeprobe {

// Makes each of the cycle's words point to the next.
std::unique_ptr<Kernel> link_kernel(const Cycle& cycle);

// Leaves the caches as if the chase had just run the `steps` steps before the one in the second
// scalar. It is ten times faster than chasing, since its loads are independent.
std::unique_ptr<Kernel> warm_up_kernel(const Cycle& cycle, std::uint64_t steps);

// Chases from the word in the second scalar. The tally has the steps, and the end word as checksum.
// `output` is the number of the binding that has the lines.
void chase(const Unit& unit, std::size_t output);
std::unique_ptr<Kernel> chase_kernel();

}  // namespace cubeprobe
