// The workers and the memory that a sweep's cases use in turn. It holds either the arena or one
// case's block, so the peak is the largest footprint and not their sum.
#pragma once

#include "lib/devices/cpu/cpu_device.hpp"
#include "probes/arena.hpp"

namespace cubeprobe {

class Workbench : Immovable {
 public:
  // The arena will have room for each of `layouts` that is in it.
  Workbench(Pool& pool, std::span<const Cpu> cpus, std::vector<Layout> layouts);

  [[nodiscard]] const NestedPools& pools() const { return pools_; }
  [[nodiscard]] CpuDevice& device() { return device_; }

  // Each ends the life of the other, and a block that of the last block.
  Arena& arena();
  // With any contents. If it is new, its pages land with the workers that fill them.
  Buffer& block(Bytes size);
  // For a case that allocates its own memory.
  void release();

  // Of whichever it holds.
  [[nodiscard]] Residency residency() const;

 private:
  NestedPools pools_;
  CpuDevice device_;
  std::vector<Layout> layouts_;
  std::unique_ptr<Arena> arena_;
  std::unique_ptr<Buffer> block_;
};

}  // namespace cubeprobe
