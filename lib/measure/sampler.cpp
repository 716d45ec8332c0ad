#include "lib/measure/sampler.hpp"

#include "lib/base/system.hpp"

namespace cubeprobe {

Sampler::Sampler(Benchmark benchmark, Clock clock, std::function<void()> after_each_sample,
                 Seconds most)
    : benchmark_(std::move(benchmark)),
      clock_(std::move(clock)),
      after_each_sample_(std::move(after_each_sample)),
      end_(clock_() + most) {}

const Candidate& Sampler::prepare(Choice choice) {
  if (end_ < Seconds::max() && now() > end_) throw OutOfTime();
  if (const auto known = verified_.find(choice); known != verified_.end()) return known->second;
  const unsigned before = resumptions();
  const Seconds start = clock_();
  Candidate candidate = benchmark_.candidate(choice);
  candidate.verify();
  if (resumptions() != before) lost_time_ += clock_() - start;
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
    lost_time_ += clock_() - start;
  }
}

Sample Sampler::take(Choice choice, Seconds about) {
  const Sample sample = unbroken_sample(prepare(choice), about);
  if (sample.cpu_time) {
    worker_time_.elapsed += sample.elapsed * static_cast<double>(choice.workers);
    worker_time_.on_cpu += *sample.cpu_time;
  }
  after_each_sample_();
  return sample;
}

}  // namespace cubeprobe
