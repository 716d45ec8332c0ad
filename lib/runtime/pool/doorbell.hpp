// Where threads wait for a condition, polling briefly before they sleep.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>

#include "lib/base/units.hpp"
#include "lib/runtime/pool/wakeups.hpp"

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
  // Waiters keep polling while `wakeups` has one under way. If `counted`, this bell adds to it.
  Doorbell(Wakeups& wakeups, bool counted) : wakeups_(wakeups), counted_(counted) {}

  // Costs one load of an unchanged line unless somebody sleeps.
  void ring() {
    if (!has_sleepers()) return;
    {
      const std::scoped_lock until_they_wait(mutex_);
      if (counted_ && has_sleepers() && !std::exchange(called_, true)) wakeups_.begin(now());
    }
    woken_.notify_all();
  }

  // Calls `met` until it is true, and not again after that.
  template <typename Condition>
  void wait(Condition met, Seconds poll_time) {
    if (met() || (poll_time > Seconds::zero() && poll(met, poll_time))) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    woken_.wait(lock, [&] {
      if (std::exchange(called_, false)) wakeups_.end(now());
      return met();
    });
    --sleepers_;
  }

  [[nodiscard]] bool has_sleepers() const { return sleepers_.load() > 0; }

 private:
  static Wakeups::Time now() { return std::chrono::steady_clock::now(); }

  template <typename Condition>
  bool poll(Condition& met, Seconds time) const {
    const auto for_a_moment = [&] {
      constexpr int polls_per_clock_reading = 64;
      for (int polls = 0; polls < polls_per_clock_reading; ++polls) {
        if (polls >= polls_per_clock_reading / 2) relax();  // Later polls only: it adds latency.
        if (met()) return true;
      }
      return false;
    };
    if (for_a_moment()) return true;
    const auto start = now();
    while (wakeups_.worth_polling(start, now(), time)) {
      if (for_a_moment()) return true;
    }
    return false;
  }

  std::atomic<std::uint32_t> sleepers_{0};
  Wakeups& wakeups_;
  bool counted_;
  std::mutex mutex_;
  bool called_ = false;  // The bell has rung, and no sleeper has woken yet.
  std::condition_variable woken_;
};

}  // namespace cubeprobe
