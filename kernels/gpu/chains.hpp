// Chains of multiply-adds on a GPU, in f32 or f64, whose totals are known.
#pragma once

#include "kernels/gpu/stream.hpp"

namespace cubeprobe {

// The variant's `unroll` is the number of chains.
GpuKernel chains_kernel(ElementType type, const GpuVariant& variant);

class GpuChains {
 public:
  GpuChains(Gpu& gpu, Stream& stream, ElementType type, const GpuVariant& variant);

  void launch() { call_(); }
  // The operations in one launch. A multiply-add counts as two.
  [[nodiscard]] double operations() const { return operations_; }
  // Whether every unit's total is right. It clears them, so the next launch must make them anew.
  [[nodiscard]] bool take_totals();

 private:
  ElementType type_;
  std::uint64_t units_;
  double operations_ = 0;
  std::vector<double> expected_;  // The expected total of each unit of a cube.
  std::unique_ptr<Buffer> operands_;
  std::unique_ptr<Buffer> totals_;
  GpuCall call_;
};

}  // namespace cubeprobe
