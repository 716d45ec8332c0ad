// Two units pass a cache line back and forth.
//
// It is bound as kernels/timed.hpp has it, and then with the line's word as a u64 output.
#pragma once

#include <memory>

#include "kernels/timed.hpp"

namespace cubeprobe {

// Each tally has the round trips that its unit saw, and how many came with a wrong number. Only
// unit 0's has times.
std::unique_ptr<Kernel> volley_kernel();

}  // namespace cubeprobe
