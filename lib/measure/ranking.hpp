// Ranks candidates from rounds of samples taken while the machine's speed drifts.
//
// The logarithm of each rate is fitted as the candidate's score plus the round's level. So only
// comparisons within a round count, and candidates that share none are linked through others.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "lib/base/stats/fit.hpp"
#include "lib/measure/benchmark.hpp"

namespace cubeprobe {

class Ranking {
 public:
  struct Rate {
    Choice choice;
    double value = 0;
  };

  // Every round but the first needs a candidate that is already ranked.
  void add_round(std::span<const Rate> rates);

  // Its samples still link the rounds that they were in.
  void remove(Choice choice) { entries_.erase(choice); }

  [[nodiscard]] std::vector<Choice> ranked() const;
  [[nodiscard]] std::size_t rounds(Choice choice) const;

  // The methods below need ranked candidates. A difference of 0.01 in score is 1% in rate.
  [[nodiscard]] double score(Choice choice) const { return scores_[entries_.at(choice).index]; }
  // The score that the choice's best sample alone would give.
  [[nodiscard]] double best_single_score(Choice choice) const;
  [[nodiscard]] std::size_t meetings(Choice one, Choice other) const;
  // The standard deviation of one sample.
  [[nodiscard]] double noise() const { return noise_; }
  // The standard error of the difference of two scores.
  [[nodiscard]] double error(Choice one, Choice other) const;
  // The choice with the highest score minus its error, so two fast samples don't outrank twenty.
  [[nodiscard]] Choice leader(std::span<const Choice> among) const;

 private:
  struct Entry {
    std::size_t index = 0;                    // Into the scores.
    std::map<std::size_t, double> log_rates;  // By round.
  };

  void estimate_noise();
  void refit();

  std::map<Choice, Entry> entries_;
  std::vector<stats::Round> rounds_;
  std::vector<double> scores_;
  std::vector<double> levels_;
  double noise_ = 0.05;  // The noise of one sample; a guess until enough have been taken.
};

}  // namespace cubeprobe
