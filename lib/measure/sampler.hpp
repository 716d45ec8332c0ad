// Takes samples of a benchmark's candidates, none before it has been verified.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>

#include "lib/measure/benchmark.hpp"

namespace cubeprobe {

using Clock = std::function<Seconds()>;

// Running totals over the workers of all the samples.
struct WorkerTime {
  Seconds elapsed{};
  Seconds on_cpu{};

  // The share of the time since `earlier` that the workers spent on a CPU.
  [[nodiscard]] double cpu_share_since(const WorkerTime& earlier) const {
    return elapsed > earlier.elapsed ? (on_cpu - earlier.on_cpu) / (elapsed - earlier.elapsed) : 1;
  }
};

// Thrown by a Sampler that has used up its time.
struct OutOfTime : std::runtime_error {
  OutOfTime() : std::runtime_error("out of time") {}
};

class Sampler {
 public:
  Sampler(
      Benchmark benchmark, Clock clock, std::function<void()> after_each_sample = [] {},
      Seconds most = Seconds::max());

  // Verifies the candidate unless that has been done. A check disturbs the caches, so prepare all
  // the candidates of a round before sampling any.
  const Candidate& prepare(Choice choice);
  Sample take(Choice choice, Seconds about);

  // The clock, less the time of samples and checks during which the process was stopped.
  [[nodiscard]] Seconds now() const { return clock_() - lost_time_; }
  [[nodiscard]] Seconds lost_time() const { return lost_time_; }
  [[nodiscard]] std::size_t retaken() const { return retaken_; }
  [[nodiscard]] const std::vector<Variant>& variants() const { return benchmark_.variants; }
  [[nodiscard]] const std::vector<Choice>& likely() const { return benchmark_.likely; }
  [[nodiscard]] WorkerTime worker_time() const { return worker_time_; }

 private:
  Sample unbroken_sample(const Candidate& candidate, Seconds about);

  Benchmark benchmark_;
  Clock clock_;
  std::function<void()> after_each_sample_;
  Seconds end_;
  std::map<Choice, Candidate> verified_;
  WorkerTime worker_time_;
  Seconds lost_time_{};
  std::size_t retaken_ = 0;
};

}  // namespace cubeprobe
