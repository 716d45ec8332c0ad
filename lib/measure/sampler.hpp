// Takes samples of a subject's candidates, none before it has been verified.
#pragma once

#include <functional>
#include <map>

#include "lib/measure/subject.hpp"

namespace cubeprobe {

using Clock = std::function<Seconds()>;

class Sampler {
 public:
  Sampler(Subject subject, Clock clock, std::function<void()> after_each_sample = [] {});

  // Verifies the candidate unless that has been done. A check disturbs the caches, so prepare all
  // the candidates of a round before sampling any.
  const Candidate& prepare(Choice choice);
  Sample take(Choice choice, Seconds about);

  // It leaves out the samples that were taken again.
  [[nodiscard]] Seconds now() const { return clock_() - lost_time_; }
  [[nodiscard]] std::size_t retaken() const { return retaken_; }
  [[nodiscard]] const std::vector<Variant>& variants() const { return subject_.variants; }
  // The part of all the samples' time in which their workers were really on a CPU.
  [[nodiscard]] double cpu_share() const;

 private:
  Sample unbroken_sample(const Candidate& candidate, Seconds about);

  Subject subject_;
  Clock clock_;
  std::function<void()> after_each_sample_;
  std::map<Choice, Candidate> verified_;
  Seconds worker_time_{};
  Seconds cpu_time_{};
  Seconds lost_time_{};
  std::size_t retaken_ = 0;
};

}  // namespace cubeprobe
