// A reduction on a GPU, from a plan made with its properties.
#pragma once

#include "kernels/gpu/call.hpp"
#include "kernels/reduce/planner.hpp"

namespace cubeprobe {

constexpr bool needs_f64(ReduceOp op, ElementType type) {
  return type == ElementType::f64 || op == ReduceOp::mean;
}

// The entry is "fold" or "merge".
GpuKernel reduction_kernel(const ReducePlan& plan, const char* entry);

class GpuReduction {
 public:
  // Offsets count elements of the input's and the output's type.
  GpuReduction(Gpu& gpu, Stream& stream, const ReducePlan& plan, Buffer& input,
               std::uint64_t input_offset, Buffer& output, std::uint64_t output_offset);

  // Launches without waiting.
  void launch();

 private:
  std::unique_ptr<Buffer> parts_;
  std::vector<GpuCall> calls_;
};

}  // namespace cubeprobe
