// Where threads wait for a condition, polling briefly before they sleep.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "lib/core/units.hpp"

namespace cubeprobe {

// Two lines, because x86 prefetches lines in pairs and some Arm cores have lines this long.
inline constexpr std::size_t false_sharing_bytes = 128;

// Tells the core that this is a polling loop, which frees its resources for an SMT sibling.
inline void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// The ringer makes the condition true and then looks for sleepers; a waiter counts itself as one
// and then tests the condition. If both do so in sequential consistency, one sees the other.
class alignas(false_sharing_bytes) Doorbell {
 public:
  // Costs one load of an unchanged line unless somebody sleeps.
  void ring() {
    if (!has_sleepers()) return;
    {
      const std::scoped_lock until_they_wait(mutex_);
    }
    woken_.notify_all();
  }

  // Calls `met` until it is true, and not again after that.
  template <typename Condition>
  void wait(Condition met, Seconds poll_time) {
    if (met() || (poll_time > Seconds::zero() && poll(met, poll_time))) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    woken_.wait(lock, met);
    --sleepers_;
  }

  [[nodiscard]] bool has_sleepers() const { return sleepers_.load() > 0; }

 private:
  template <typename Condition>
  static bool poll(Condition& met, Seconds time) {
    const auto for_a_moment = [&] {
      constexpr int polls_per_clock_reading = 64;
      for (int polls = 0; polls < polls_per_clock_reading; ++polls) {
        if (polls >= polls_per_clock_reading / 2) relax();  // It delays a prompt answer.
        if (met()) return true;
      }
      return false;
    };
    if (for_a_moment()) return true;
    const auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start < time) {
      if (for_a_moment()) return true;
    }
    return false;
  }

  std::atomic<std::uint32_t> sleepers_{0};
  std::mutex mutex_;
  std::condition_variable woken_;
};

}  // namespace cubeprobe
