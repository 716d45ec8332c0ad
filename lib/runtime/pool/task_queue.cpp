#include "lib/runtime/pool/task_queue.hpp"

namespace cubeprobe {
namespace {

// A task with a barrier blocks its worker until all units of its job have started. If it overtook a
// task that one of them waits for, they would deadlock. So it starts only as its worker's oldest
// task, and then the pool's oldest job can always run.
bool may_start(const Task& task, bool oldest) {
  return (oldest || task.job->placement != Placement::together) && task.ready();
}

}  // namespace

TaskQueue::TaskQueue(std::size_t most_aside, Wakeups& wakeups)
    : bell(wakeups, true), most_aside_(most_aside) {
  waiting_.reserve(most_aside + 1);
}

std::uint64_t TaskQueue::load() {
  if (seen_finished_ != pushed_) seen_finished_ = finished_.load();
  return pushed_ - seen_finished_;
}

void TaskQueue::push(const Task& task) {
  Slot& slot = ring_[pushed_ % capacity];
  slot.task = task;
  slot.number.store(++pushed_, std::memory_order_release);
}

std::optional<Task> TaskQueue::take() {
  for (auto at = waiting_.begin(); at != waiting_.end(); ++at) {
    if (!may_start(*at, at == waiting_.begin())) continue;
    const Task task = *at;
    waiting_.erase(at);
    return task;
  }
  while (waiting_.size() <= most_aside_) {
    const Slot& slot = ring_[taken_ % capacity];
    if (slot.number.load() != taken_ + 1) break;
    ++taken_;
    if (may_start(slot.task, waiting_.empty())) return slot.task;
    waiting_.push_back(slot.task);
  }
  return std::nullopt;
}

}  // namespace cubeprobe
