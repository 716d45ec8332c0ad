// The memory of a soak. Each worker has a range on its own NUMA node, which it checks and rewrites.
#pragma once

#include "kernels/soak/patterns.hpp"
#include "probes/engine/layout.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes::soak {

class PatternedMemory {
 public:
  PatternedMemory(CpuDevice& device, std::span<const Share> shares);

  // Goes on writing the first pattern. False once all of the memory has it.
  bool fill(Seconds about);
  // Starts the checking passes, on as much as has been filled. Returns where that landed.
  Residency finish_filling();
  // The sample counts the bytes read and written. Throws WrongResult, with the wrong word's place.
  Sample check(Seconds about);

  [[nodiscard]] Bytes footprint() const;
  // How often the slowest worker has checked its range.
  [[nodiscard]] double passes() const;
  [[nodiscard]] Buffer& buffer(std::size_t index) const { return *buffers_.at(index); }

 private:
  std::vector<Tally> run(Seconds about);

  std::span<const Cpu> cpus_;
  Stopwatch stopwatch_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<SoakRange> ranges_;  // One for each worker.
};

}  // namespace cubeprobe::probes::soak
