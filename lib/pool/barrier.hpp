// Holds the units of a cube until all have arrived.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

#include "lib/pool/doorbell.hpp"

namespace cubeprobe {

struct BarrierAbandoned : std::exception {};

// It never sleeps: waking takes long enough to spoil a common start.
class Barrier {
 public:
  explicit Barrier(std::size_t parties) : parties_(parties) {}

  // Throws BarrierAbandoned if a party will never come.
  void arrive_and_wait();
  void abandon() { abandoned_.store(true); }

 private:
  alignas(false_sharing_bytes) std::atomic<std::size_t> arrived_{0};
  std::size_t parties_;
  alignas(false_sharing_bytes) std::atomic<std::size_t> phase_{0};
  std::atomic<bool> abandoned_{false};
};

}  // namespace cubeprobe
