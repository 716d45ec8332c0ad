// Gets tasks to workers, and runs them there. It owns no threads.
#pragma once

#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "lib/runtime/pool/task_queue.hpp"

namespace cubeprobe {

enum class SchedulerKind {
  naive,       // A worker waits for the task at the head of its queue.
  aside,       // A worker sets aside a few tasks that aren't ready, and runs later ones.
  dispatcher,  // Like `aside`, and tasks that may run anywhere go to the least-loaded worker.
};
inline constexpr std::array<std::string_view, 3> scheduler_names{"naive", "aside", "dispatcher"};

inline std::string_view name_of(SchedulerKind kind) {
  return scheduler_names.at(static_cast<std::size_t>(kind));
}

// Worker threads call `serve`, and the launching thread calls the rest. That thread is worker 0,
// and runs its tasks whenever it has to wait.
class Scheduler : Immovable {
 public:
  // Tasks are dispatched among the first `cpus` workers; any others share their CPUs.
  Scheduler(SchedulerKind kind, std::size_t cpus);

  // A worker's queue, which is created on first use. Ask for new workers in order.
  TaskQueue& queue(std::size_t worker);
  void set_poll_time(Seconds time) { poll_time_.store(time, std::memory_order_relaxed); }
  [[nodiscard]] Seconds poll_time() const { return poll_time_.load(std::memory_order_relaxed); }
  [[nodiscard]] SchedulerKind kind() const { return kind_; }
  // Whether every worker but 0 sleeps for want of tasks.
  [[nodiscard]] bool all_asleep() const;

  // Waits if the queue is full. A worker that sleeps hears of the task at the next `flush`.
  void send(std::size_t worker, const Task& task);
  void flush();
  // Waits until the stream has finished this many tasks.
  void wait(const StreamState& stream, std::uint64_t tasks);

  // Runs a worker's tasks until `stop`, which comes only when none is left.
  void serve(TaskQueue& queue, std::size_t worker);
  void stop();

 private:
  [[nodiscard]] std::size_t least_loaded(std::size_t preferred);
  template <typename Condition>
  void work_until(Condition done);
  void run(TaskQueue& queue, std::size_t worker, const Task& task);

  alignas(false_sharing_bytes) Wakeups wakeups_;
  Doorbell progress_{wakeups_, false};  // Rung for threads that wait on a stream or for room.
  SchedulerKind kind_;
  std::size_t cpus_;
  std::atomic<Seconds> poll_time_{Seconds::zero()};
  std::atomic<bool> short_of_room_{false};
  std::atomic<bool> stopping_{false};

  alignas(false_sharing_bytes) std::vector<std::unique_ptr<TaskQueue>> queues_;
  std::vector<TaskQueue*> unflushed_;
};

}  // namespace cubeprobe
