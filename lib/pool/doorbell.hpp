// A counter that any thread advances and one thread waits on, polling briefly before it sleeps.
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

class alignas(false_sharing_bytes) Doorbell {
 public:
  // What the ringer wrote before is visible to the waiter after.
  void ring();
  // Returns once the bell has rung `rings` times in all.
  void wait(std::uint64_t rings, Seconds poll_time);

 private:
  std::atomic<std::uint64_t> rings_{0};
  std::atomic<std::uint64_t> wake_at_{0};  // Set only by a waiter that goes to sleep.
  std::mutex mutex_;
  std::condition_variable woken_;
};

}  // namespace cubeprobe
