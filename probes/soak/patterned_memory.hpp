// The memory of a soak. Each worker has a range on its own NUMA node, which it checks and rewrites.
#pragma once

#include "kernels/soak/patterns.hpp"
#include "probes/engine/layout.hpp"
#include "probes/soak/poison_trap.hpp"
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

  // Returns the end of every worker's range to the system, about `wanted` in all, and says how much
  // that was. Each keeps at least one block.
  Bytes release(Bytes wanted);

  [[nodiscard]] Bytes footprint() const;
  // What `fill` has yet to reach.
  [[nodiscard]] Bytes unfilled() const;
  // How often the slowest worker has checked its range.
  [[nodiscard]] double passes() const;
  [[nodiscard]] Buffer& buffer(std::size_t index) const { return *buffers_.at(index); }

 private:
  // Throws WrongResult if the kernel has reported an error in the memory.
  std::vector<Tally> run(Seconds about);
  [[nodiscard]] std::span<std::byte> bytes_of(std::size_t buffer) const;

  std::span<const Cpu> cpus_;
  Stopwatch stopwatch_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::vector<SoakRange> ranges_;  // One for each worker.
  std::optional<PoisonTrap> trap_;
};

}  // namespace cubeprobe::probes::soak
