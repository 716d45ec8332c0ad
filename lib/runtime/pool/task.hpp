// What workers run: a job has units, and a task is one unit of one job on one stream.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <span>

#include "lib/runtime/pool/doorbell.hpp"

namespace cubeprobe {

enum class Placement : std::uint8_t {
  anywhere,  // The units are independent, and the scheduler chooses their workers.
  pinned,    // The units are independent, and unit i is on worker i, wrapping around the pool.
  together,  // The units share a barrier, so each needs its own worker: unit i is on worker i.
};

struct Job {
  std::size_t units = 1;
  Placement placement = Placement::pinned;
  std::function<void(std::size_t unit, std::size_t worker)> run;
  std::span<const std::size_t> worker_set;  // If not empty, each unit's worker, ascending.
};

// The part of a stream that workers touch.
struct StreamState {
  alignas(false_sharing_bytes) std::atomic<std::uint64_t> finished{0};  // Tasks done.

  alignas(false_sharing_bytes) std::mutex mutex;
  std::exception_ptr failure;
  std::uint64_t failure_rank = 0;

  // Keeps the failure with the lowest rank.
  void fail(std::uint64_t rank, std::exception_ptr thrown) {
    const std::scoped_lock lock(mutex);
    if (failure && failure_rank <= rank) return;
    failure = std::move(thrown);
    failure_rank = rank;
  }
};

struct Task {
  const Job* job = nullptr;
  StreamState* stream = nullptr;
  std::uint64_t step = 0;  // The task is ready once the stream has finished this many tasks.
  std::uint64_t end = 0;   // The task's job is done once the stream has finished this many.
  std::size_t unit = 0;

  // Testing for step 0 first avoids reading a cache line that other workers write.
  [[nodiscard]] bool ready() const { return step == 0 || stream->finished.load() >= step; }
};

}  // namespace cubeprobe
