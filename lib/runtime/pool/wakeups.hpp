// Keeps a pool's workers polling while others of them are being woken.
//
// Sleepers are woken one by one, which takes a millisecond for 400. If the first to wake went back
// to sleep meanwhile, every launch would have to wake them all again.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

#include "lib/base/units.hpp"

namespace cubeprobe {

class Wakeups {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // Call `begin` when a sleeper is notified, and `end` when it is running again.
  void begin(Time now) { note(now, 1); }
  void end(Time now) { note(now, -1); }

  // Whether a thread that has had nothing to do since `idle_since` should go on polling.
  [[nodiscard]] bool worth_polling(Time idle_since, Time now, Seconds poll_time) const {
    // Longer than a CPU takes to leave its deepest sleep. After that, the notified thread may be
    // waiting for the poller's own CPU.
    constexpr Seconds longest_wakeup = std::chrono::milliseconds(1);
    if (now - idle_since < poll_time) return true;
    const bool under_way = under_way_.load() > 0;
    return now - latest_.load() < (under_way ? std::max(longest_wakeup, poll_time) : poll_time);
  }

 private:
  void note(Time now, int change) {
    latest_.store(now);
    under_way_ += change;
  }

  std::atomic<Time> latest_;
  std::atomic<int> under_way_{0};
};

}  // namespace cubeprobe
