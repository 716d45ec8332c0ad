// Holds the units of a cube until all have arrived.
#pragma once

#include <atomic>
#include <cstddef>
#include <stdexcept>

#include "lib/runtime/pool/doorbell.hpp"

namespace cubeprobe {

struct BarrierAbandoned : std::runtime_error {
  BarrierAbandoned() : std::runtime_error("a unit of the cube has failed") {}
};

// Waiters never sleep, since waking takes so long that the units would not start together.
class Barrier {
 public:
  // `crowded` means that the parties share CPUs, so a waiter yields at once.
  Barrier(std::size_t parties, bool crowded) : parties_(parties), crowded_(crowded) {}

  // Throws BarrierAbandoned if a party will never come.
  void arrive_and_wait();
  void abandon() { abandoned_.store(true); }

 private:
  alignas(false_sharing_bytes) std::atomic<std::size_t> arrived_{0};
  alignas(false_sharing_bytes) std::atomic<std::size_t> phase_{0};
  alignas(false_sharing_bytes) std::atomic<bool> abandoned_{false};
  std::size_t parties_;
  bool crowded_;
};

}  // namespace cubeprobe
