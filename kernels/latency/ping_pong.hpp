// Two units pass a cache line back and forth.
//
// Bindings: those of kernels/timed.hpp, then the line's word as a u64 output.
#pragma once

#include <memory>

#include "kernels/timed.hpp"

namespace cubeprobe {

// The server and the replier each tally their round trips and the wrong numbers they received. Only
// the server records the elapsed time. Any other units spin, which keeps their cores' clocks up.
std::unique_ptr<Kernel> ping_pong_kernel(std::size_t server, std::size_t replier);

}  // namespace cubeprobe
