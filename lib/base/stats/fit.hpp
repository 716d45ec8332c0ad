// Fits observations as the sum of a candidate's score and a round's level, by weighted least
// squares.
#pragma once

#include <span>
#include <vector>

namespace cubeprobe::stats {

struct RoundValue {
  std::size_t candidate = 0;
  double value = 0;
  double weight = 1;
};

using Round = std::vector<RoundValue>;

// The level that best explains a round, given the scores.
double level_of(const Round& round, std::span<const double> scores);

// Moves the scores to the best fit. Only their differences mean anything.
void fit_scores(std::span<const Round> rounds, std::vector<double>& scores);

}  // namespace cubeprobe::stats
