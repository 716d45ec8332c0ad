#include "lib/runtime/pool/task_stream.hpp"

#include <utility>

namespace cubeprobe {

TaskStream::~TaskStream() {
  drain();
}

void TaskStream::submit(const Job& job) {
  const bool together = job.placement == Placement::together;
  if (together) pool_.ensure_workers(job.units);
  const std::size_t workers = together ? job.units : pool_.cpu_count();
  const Pool::CallerPin caller_pin(pool_);
  Task task{&job, &state_, sent_ == waited_for_ ? 0 : sent_, sent_ + job.units};
  // Worker 0's task is sent last. While this thread waits for room it runs that worker's tasks, and
  // it must not enter a barrier whose other units it has yet to send.
  for (task.unit = job.units; task.unit-- > 0;) {
    const std::size_t usual = task.unit < workers ? task.unit : task.unit % workers;
    pool_.scheduler_.send(job.worker_set.empty() ? usual : job.worker_set[task.unit], task);
  }
  sent_ += job.units;
  pool_.scheduler_.flush();
}

void TaskStream::drain() {
  if (waited_for_ == sent_) return;
  const Pool::CallerPin caller_pin(pool_);
  pool_.scheduler_.wait(state_, sent_);
  waited_for_ = sent_;
}

void TaskStream::wait() {
  drain();
  if (state_.failure) std::rethrow_exception(std::exchange(state_.failure, nullptr));
}

}  // namespace cubeprobe
