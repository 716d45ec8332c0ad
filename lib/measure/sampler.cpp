#include "lib/measure/sampler.hpp"

namespace cubeprobe {

Sampler::Sampler(Subject subject, Clock clock, std::function<void()> after_each_sample)
    : subject_(std::move(subject)),
      clock_(std::move(clock)),
      after_each_sample_(std::move(after_each_sample)) {}

const Candidate& Sampler::prepare(Choice choice) {
  if (const auto known = verified_.find(choice); known != verified_.end()) return known->second;
  Candidate candidate = subject_.candidate(choice);
  candidate.verify();
  return verified_[choice] = std::move(candidate);
}

Sample Sampler::take(Choice choice, Seconds about) {
  const Sample sample = prepare(choice).run(about);
  if (sample.cpu_time) {
    worker_time_ += sample.elapsed * static_cast<double>(choice.workers);
    cpu_time_ += *sample.cpu_time;
  }
  after_each_sample_();
  return sample;
}

double Sampler::cpu_share() const {
  return worker_time_ > Seconds::zero() ? cpu_time_ / worker_time_ : 1;
}

}  // namespace cubeprobe
