// One worker's tasks: a ring that the launching thread fills, and the tasks set aside from it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "lib/base/system.hpp"
#include "lib/runtime/pool/task.hpp"

namespace cubeprobe {

class TaskQueue : Immovable {
 public:
  static constexpr std::size_t capacity = 256;

  // The worker looks past up to `most_aside` tasks that aren't ready.
  TaskQueue(std::size_t most_aside, Wakeups& wakeups);

  // The launching thread calls these three. Only `load` always refreshes the worker's progress.
  [[nodiscard]] bool has_room() { return pushed_ - seen_finished_ < capacity || load() < capacity; }
  [[nodiscard]] std::uint64_t load();
  void push(const Task& task);

  // The worker calls these three. `take` gives the oldest task that may start.
  [[nodiscard]] std::optional<Task> take();
  [[nodiscard]] bool stalled() const { return !waiting_.empty(); }
  void count_finished() { ++finished_; }

  Doorbell bell;  // The worker waits here when it has no task at all.

 private:
  // The worker polls the slot itself, so a task reaches it in one cache line.
  struct alignas(64) Slot {
    std::atomic<std::uint64_t> number{0};
    Task task;
  };

  std::array<Slot, capacity> ring_;

  alignas(false_sharing_bytes) std::uint64_t pushed_ = 0;
  std::uint64_t seen_finished_ = 0;

  alignas(false_sharing_bytes) std::atomic<std::uint64_t> finished_{0};

  alignas(false_sharing_bytes) std::uint64_t taken_ = 0;
  std::size_t most_aside_;
  std::vector<Task> waiting_;  // Oldest first.
};

}  // namespace cubeprobe
