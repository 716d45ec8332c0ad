// Waits for another unit to write to a cache line.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <thread>

namespace cubeprobe {

using PassedLine = std::atomic_ref<std::uint64_t>;

// Written to a line to tell the waiting unit that nothing more will come.
inline constexpr std::uint64_t stop_value = std::numeric_limits<std::uint64_t>::max();

// Returns the line's value once it is no longer `sent`, and calls `meanwhile` between polls. Sets
// `stalled` if the other unit seems to be off its CPU.
template <typename Meanwhile>
std::uint64_t answer_to(const PassedLine& line, std::uint64_t sent, bool& stalled,
                        Meanwhile meanwhile) {
  constexpr std::uint64_t polls_before_yielding = 1U << 16U;
  for (std::uint64_t polls = 1;; ++polls) {
    const std::uint64_t found = line.load(std::memory_order_acquire);
    if (found != sent) return found;
    meanwhile();
    if (polls % polls_before_yielding != 0) continue;
    stalled = true;
    std::this_thread::yield();
  }
}

// Polls without `pause`, which adds tens of ns.
inline std::uint64_t answer_to(const PassedLine& line, std::uint64_t sent, bool& stalled) {
  return answer_to(line, sent, stalled, [] {});
}

}  // namespace cubeprobe
