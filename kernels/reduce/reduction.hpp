// The unit and cube routines on the CPU.
//
// They are bound with the plan's geometry: the input tensor, the output tensor, and as u64 scalars
// the work's tile, tiles, batch and step.
#pragma once

#include <memory>

#include "kernels/reduce/fold.hpp"
#include "kernels/reduce/planner.hpp"
#include "lib/runtime/launch/launcher.hpp"

namespace cubeprobe {

// For a plan made with the CPU's properties.
std::unique_ptr<Kernel> reduce_kernel(const ReducePlan& plan, const FoldVariant& variant);

// Offsets count elements of the input's and the output's type.
void bind_reduction(Launcher& launcher, const ReducePlan& plan, Buffer& input,
                    std::uint64_t input_offset, Buffer& output, std::uint64_t output_offset);

}  // namespace cubeprobe
