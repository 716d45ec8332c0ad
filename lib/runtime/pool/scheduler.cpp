#include "lib/runtime/pool/scheduler.hpp"

#include <algorithm>
#include <limits>

#include "lib/runtime/pool/barrier.hpp"

namespace cubeprobe {

Scheduler::Scheduler(SchedulerKind kind, std::size_t cpus) : kind_(kind), cpus_(cpus) {
  queue(0);
}

TaskQueue& Scheduler::queue(std::size_t worker) {
  if (worker < queues_.size()) return *queues_[worker];
  // A stalled worker polls every task that it has set aside, so more would slow it down.
  constexpr std::size_t most_aside = 8;
  return *queues_.emplace_back(
      std::make_unique<TaskQueue>(kind_ == SchedulerKind::naive ? 0 : most_aside, wakeups_));
}

bool Scheduler::all_asleep() const {
  return std::all_of(queues_.begin() + 1, queues_.end(),
                     [](const auto& queue) { return queue->bell.has_sleepers(); });
}

std::size_t Scheduler::least_loaded(std::size_t preferred) {
  std::size_t best = preferred;
  std::uint64_t least = queues_[best]->load();
  for (std::size_t step = 1; step < cpus_ && least > 0; ++step) {
    const std::size_t worker = (preferred + step) % cpus_;
    if (const std::uint64_t load = queues_[worker]->load(); load < least) {
      best = worker;
      least = load;
    }
  }
  return best;
}

template <typename Condition>
void Scheduler::work_until(Condition done) {
  TaskQueue& own = *queues_.front();
  while (true) {
    std::optional<Task> task;
    progress_.wait([&] { return (task = own.take()) || done(); }, poll_time());
    if (!task) return;
    run(own, 0, *task);
  }
}

void Scheduler::send(std::size_t worker, const Task& task) {
  if (kind_ == SchedulerKind::dispatcher && task.job->placement == Placement::anywhere) {
    worker = least_loaded(worker);
  }
  TaskQueue& queue = *queues_[worker];
  if (!queue.has_room()) {
    flush();
    short_of_room_.store(true);
    work_until([&] { return queue.has_room(); });
    short_of_room_.store(false);
  }
  queue.push(task);
  if (worker != 0) unflushed_.push_back(&queue);
}

// One fence for a whole launch lets the stores to all the workers' rings travel at once.
void Scheduler::flush() {
  if (unflushed_.empty()) return;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  for (TaskQueue* queue : unflushed_) queue->bell.ring();
  unflushed_.clear();
  progress_.ring();
}

void Scheduler::wait(const StreamState& stream, std::uint64_t tasks) {
  work_until([&] { return stream.finished.load() >= tasks; });
}

void Scheduler::run(TaskQueue& queue, std::size_t worker, const Task& task) {
  try {
    task.job->run(task.unit, worker);
  } catch (const BarrierAbandoned&) {
    // Another unit failed and abandoned the barrier. Rank this last, so that its error is reported.
    task.stream->fail(std::numeric_limits<std::uint64_t>::max(), std::current_exception());
  } catch (...) {
    task.stream->fail(task.end - task.job->units + task.unit, std::current_exception());
  }
  queue.count_finished();
  // Once the task counts as finished, the launching thread may free its job and its stream.
  const bool job_done = ++task.stream->finished == task.end;
  if (job_done || short_of_room_.load()) progress_.ring();
}

void Scheduler::serve(TaskQueue& queue, std::size_t worker) {
  while (!stopping_.load()) {
    const bool stalled = queue.stalled();
    std::optional<Task> task;
    const auto news = [&] {
      return (task = queue.take()) || queue.stalled() != stalled || stopping_.load();
    };
    (stalled ? progress_ : queue.bell).wait(news, worker < cpus_ ? poll_time() : Seconds{});
    if (task) run(queue, worker, *task);
  }
}

void Scheduler::stop() {
  stopping_.store(true);
  for (const auto& queue : queues_) queue->bell.ring();
}

}  // namespace cubeprobe
