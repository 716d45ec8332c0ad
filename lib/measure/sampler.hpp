// Takes samples of a benchmark's candidates, none before it has been verified. A sample is taken
// again on evidence that it was disturbed, and never because of its value.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>

#include "lib/measure/benchmark.hpp"
#include "lib/report/host_placement.hpp"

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

struct SamplerOptions {
  std::function<void()> after_each_sample = [] {};
  Seconds most = Seconds::max();  // Past this, the sampler throws OutOfTime.
  Seconds spare_time{};           // For taking again what was disturbed. It is not part of `most`.
  // Under a CPU quota, workers that are kept off their CPUs may be getting all that is theirs.
  bool under_quota = false;
  // Set in a guest. It gives nothing if other work kept it from seeing the placement.
  std::function<std::optional<HostPlacement>()> witness;
  // The placement to give figures of, if the host allows. It is the sampler's placement 0.
  std::optional<HostPlacement> preferred_placement;
};

class Sampler {
 public:
  Sampler(Benchmark benchmark, Clock clock, SamplerOptions options = {});

  // Verifies the candidate unless that has been done. A check disturbs the caches, so prepare all
  // the candidates of a round before sampling any.
  const Candidate& prepare(Choice choice);
  Sample take(Choice choice, Seconds about);

  // Placements are numbered as in `placements()`. With no witness, every sample is in number 0.
  struct PlacedSample {
    Sample sample;
    std::optional<std::size_t> placement;  // Empty if the host moved the vCPUs meanwhile.
  };
  PlacedSample take_placed(Choice choice, Seconds about);
  // The placement that was seen last.
  [[nodiscard]] std::size_t placement() const { return placement_; }
  [[nodiscard]] const PlacementGroups& placements() const { return placements_; }
  [[nodiscard]] bool is_in_guest() const { return options_.witness != nullptr; }

  // Charges time that has passed to the spare time, which sets `now()` back by as much. Does
  // nothing, and returns false, if too little is left.
  bool charge_to_spare(Seconds time);
  [[nodiscard]] Seconds spare_time() const { return options_.spare_time - charged_time_; }
  [[nodiscard]] Seconds charged_time() const { return charged_time_; }
  // The time of samples and checks during which the process was stopped.
  [[nodiscard]] Seconds stopped_time() const { return stopped_time_; }
  [[nodiscard]] Seconds now() const { return clock_() - stopped_time_ - charged_time_; }
  [[nodiscard]] std::size_t retaken() const { return retaken_; }
  [[nodiscard]] const std::vector<Variant>& variants() const { return benchmark_.variants; }
  [[nodiscard]] const std::vector<Choice>& likely() const { return benchmark_.likely; }
  [[nodiscard]] WorkerTime worker_time() const { return worker_time_; }

 private:
  Sample unbroken_sample(const Candidate& candidate, Seconds about);
  void look_at_placement();

  Benchmark benchmark_;
  Clock clock_;
  SamplerOptions options_;
  Seconds end_;
  std::map<Choice, Candidate> verified_;
  WorkerTime worker_time_;
  Seconds stopped_time_{};
  Seconds charged_time_{};
  std::size_t retaken_ = 0;
  PlacementGroups placements_;
  std::size_t placement_ = 0;
  bool has_just_looked_ = false;  // Nothing has run since the witness.
};

}  // namespace cubeprobe
