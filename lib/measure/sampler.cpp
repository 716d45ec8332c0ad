#include "lib/measure/sampler.hpp"

#include <algorithm>

#include "lib/base/system.hpp"

namespace cubeprobe {

namespace {

// Whether something else had the workers' CPUs for long enough to lower the sample's rate.
bool was_preempted(const Sample& sample, std::size_t workers) {
  constexpr double most_lost_share = 0.05;
  constexpr Seconds interrupt = std::chrono::microseconds(50);
  if (!sample.cpu_time) return false;
  const Seconds lost = sample.elapsed - *sample.cpu_time / static_cast<double>(workers);
  return lost > std::max(sample.elapsed * most_lost_share, interrupt);
}

}  // namespace

Sampler::Sampler(Benchmark benchmark, Clock clock, SamplerOptions options)
    : benchmark_(std::move(benchmark)),
      clock_(std::move(clock)),
      options_(std::move(options)),
      end_(clock_() + options_.most) {
  if (!is_in_guest()) return;
  if (options_.preferred_placement) placements_.add(*options_.preferred_placement);
  look_at_placement();
}

const Candidate& Sampler::prepare(Choice choice) {
  if (end_ < Seconds::max() && now() > end_) throw OutOfTime();
  if (const auto known = verified_.find(choice); known != verified_.end()) return known->second;
  const unsigned before = resumptions();
  const Seconds start = clock_();
  Candidate candidate = benchmark_.candidate(choice);
  candidate.verify();
  has_just_looked_ = false;
  if (resumptions() != before) stopped_time_ += clock_() - start;
  return verified_[choice] = std::move(candidate);
}

// Retakes a sample that Ctrl-Z or a job scheduler suspended, since the pause would count as work.
Sample Sampler::unbroken_sample(const Candidate& candidate, Seconds about) {
  while (true) {
    const unsigned before = resumptions();
    const Seconds start = clock_();
    const Sample sample = candidate.run(about);
    if (resumptions() == before) return sample;
    // Constant stops are a form of throttling: keep the sample, and the machine shows as busy.
    constexpr std::size_t most_retaken = 100;
    if (retaken_ == most_retaken) return sample;
    ++retaken_;
    stopped_time_ += clock_() - start;
  }
}

Sample Sampler::take(Choice choice, Seconds about) {
  const Candidate& candidate = prepare(choice);
  has_just_looked_ = false;
  Sample sample;
  Seconds start{};
  do {
    start = now();
    sample = unbroken_sample(candidate, about);
  } while (!options_.under_quota && was_preempted(sample, choice.workers) &&
           charge_to_spare(now() - start));
  if (sample.cpu_time) {
    worker_time_.elapsed += sample.elapsed * static_cast<double>(choice.workers);
    worker_time_.on_cpu += *sample.cpu_time;
  }
  options_.after_each_sample();
  return sample;
}

Sampler::PlacedSample Sampler::take_placed(Choice choice, Seconds about) {
  // One worker's rate is the same in every placement, and a witness would wake the others.
  if (!is_in_guest() || choice.workers == 1) return {take(choice, about), placement_};
  prepare(choice);
  if (!has_just_looked_) look_at_placement();
  const std::size_t before = placement_;
  const Sample sample = take(choice, about);
  look_at_placement();
  return {sample, placement_ == before ? std::optional(before) : std::nullopt};
}

void Sampler::look_at_placement() {
  if (const auto seen = options_.witness()) placement_ = placements_.add(*seen);
  has_just_looked_ = true;
}

bool Sampler::charge_to_spare(Seconds time) {
  if (time >= spare_time()) return false;
  charged_time_ += time;
  return true;
}

}  // namespace cubeprobe
