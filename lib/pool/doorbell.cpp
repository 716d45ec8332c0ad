#include "lib/pool/doorbell.hpp"

namespace cubeprobe {

// Each side writes its own atomic and then reads the other's, in sequential consistency. So either
// the ringer sees the sleeper or the sleeper sees the ring.
void Doorbell::ring() {
  const std::uint64_t rings = rings_.fetch_add(1) + 1;
  if (rings != wake_at_.load()) return;
  const std::scoped_lock lock(mutex_);
  woken_.notify_one();
}

void Doorbell::wait(std::uint64_t rings, Seconds poll_time) {
  constexpr int polls_per_clock_reading = 32;
  const auto start = std::chrono::steady_clock::now();
  while (std::chrono::steady_clock::now() - start < poll_time) {
    for (int poll = 0; poll < polls_per_clock_reading; ++poll) {
      if (rings_.load(std::memory_order_acquire) >= rings) return;
      relax();
    }
  }
  std::unique_lock lock(mutex_);
  wake_at_.store(rings);
  woken_.wait(lock, [&] { return rings_.load() >= rings; });
}

}  // namespace cubeprobe
