// What the Search and FixedPoints methods share: their instruments, and how a measurement becomes a
// result. Both see the machine only through Instruments, which tests can simulate.
#pragma once

#include <functional>

#include "lib/measure/disturbance.hpp"
#include "probes/engine/plan.hpp"

namespace cubeprobe::probes {

struct Instruments {
  Clock clock;
  std::function<Activity()> activity;
  std::function<void()> after_each_sample = [] {};
  std::uint32_t seed = 1;
  Seconds most = Seconds::max();  // Past this, the method throws OutOfTime.
};

// Judges whether a sampler has had the machine to itself, from now until it is stopped.
class DisturbanceMonitor {
 public:
  DisturbanceMonitor(const Sampler& sampler, const Instruments& instruments, const Plan& plan,
                     const Step& step);

  void stop();
  [[nodiscard]] Disturbance disturbance_of(const Result& result) const;

 private:
  // The wall time excludes any time that the process was suspended, which would dilute a load.
  [[nodiscard]] Activity activity() const;

  const Sampler& sampler_;
  const Instruments& instruments_;
  Exposure exposure_;
  Activity start_;
  WorkerTime worker_time_;
  Activity during_;
  double cpu_share_ = 1;
};

struct Outcome {
  std::vector<Result> results;  // The case's main result, and then its extra results.
  Seconds search_time{};
  Seconds measure_time{};
};

// A step's results before they are measured. Only a skipped step's have a reason, and are final.
std::vector<Result> unmeasured(const Step& step);

// Converts a rate to the result's unit: unchanged, or inverted if the result is a time.
double figure_of(const Result& result, double rate);

// Marks the configuration as unreliable, unless an earlier sweep found it.
void mark_provisional(Figures& figures);

// Stores `figures` in `result`, adding the estimate's spread, the disturbance and the warnings.
// `figures` must already have its points and its source.
void add_quality(Result& result, Figures figures, const Estimate& estimate,
                 const Disturbance& disturbance, const Plan& plan, const Step& step);

void set_against_read(Result& result, double read_rate);

}  // namespace cubeprobe::probes
