// Runs multiply-add chains repeatedly and checks each run. See kernels/timed.hpp for the bindings.
#pragma once

#include <memory>

#include "kernels/compute/chains.hpp"
#include "kernels/timed.hpp"

namespace cubeprobe {

// About 10 µs of work, in which every value is a whole number that the type holds exactly.
ChainOperands peak_operands(ElementType type);

// What the loop must return.
double chains_total(const Chains& chains, const ChainOperands& operands);
// The operations in one run. A multiply-add counts as two.
double chains_operations(const Chains& chains, const ChainOperands& operands);

// The kernel counts its runs in Tally::elements, and measures the clock after its deadline.
std::unique_ptr<Kernel> peak_kernel(const Chains& chains, const ChainOperands& operands);

}  // namespace cubeprobe
