#include "lib/runtime/pool/barrier.hpp"

#include <thread>

namespace cubeprobe {

void Barrier::arrive_and_wait() {
  // After this many polls, yield: the missing thread may be waiting for this very CPU.
  const std::size_t polls_before_yielding = crowded_ ? 0 : 4096;
  if (abandoned_.load()) throw BarrierAbandoned();
  const std::size_t phase = phase_.load();
  if (arrived_.fetch_add(1) + 1 == parties_) {
    arrived_.store(0, std::memory_order_relaxed);
    phase_.store(phase + 1, std::memory_order_release);
    return;
  }
  for (std::size_t polls = 0; phase_.load() == phase; ++polls) {
    if (abandoned_.load()) throw BarrierAbandoned();
    polls < polls_before_yielding ? relax() : std::this_thread::yield();
  }
}

}  // namespace cubeprobe
