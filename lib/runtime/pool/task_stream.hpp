// Jobs that run in order on a pool, while those of other streams overlap with them.
#pragma once

#include "lib/runtime/pool/pool.hpp"

namespace cubeprobe {

class TaskStream : Immovable {
 public:
  explicit TaskStream(Pool& pool) : pool_(pool) {}
  // Waits for the jobs, and discards any exception that `wait` has not rethrown.
  ~TaskStream();

  // The job must live until it has finished. Throws Unavailable, with nothing sent, if its units
  // can't each have the worker that they need.
  void submit(const Job& job);

  // Works as worker 0 until every job has finished. If units threw, rethrows the first job's lowest
  // unit's exception.
  void wait();

 private:
  void drain();

  StreamState state_;
  alignas(false_sharing_bytes) Pool& pool_;
  std::uint64_t sent_ = 0;
  std::uint64_t waited_for_ = 0;
};

}  // namespace cubeprobe
