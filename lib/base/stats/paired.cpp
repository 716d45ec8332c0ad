#include "lib/base/stats/paired.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lib/base/stats/student.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::stats {
namespace {

// The chances of a wrong answer at one look. The early looks are many, so each gets little, and
// they start only once the noise can be told.
constexpr std::size_t first_early_look = 8;
constexpr double early_false_alarm = 0.0002;
constexpr double last_false_alarm = 0.004;
constexpr double early_miss = 0.002;
constexpr double last_miss = 0.05;

// A weighted mean of the pairs' differences, for Student's test.
struct WeightedShift {
  double reference = 0;
  double shift = 0;
  double error = 0;
  double count = 0;  // The number of equal weights that would give as small an error.

  [[nodiscard]] double margin(double chance) const {
    return student_above(chance, static_cast<std::size_t>(std::max(count - 0.999, 1.0))) * error;
  }
  [[nodiscard]] PairedShift as(PairedShift::Answer answer, std::size_t pairs) const {
    return {
        answer, pairs, reference, shift, margin(last_false_alarm), error * std::sqrt(count / 2)};
  }
};

WeightedShift weighted_shift(std::span<const Pair> pairs, std::vector<double> weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  WeightedShift mean;
  double squared_weights = 0;
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    weights[at] /= total;
    mean.reference += weights[at] * pairs[at].reference;
    mean.shift += weights[at] * (pairs[at].candidate - pairs[at].reference);
    squared_weights += weights[at] * weights[at];
  }
  double squares = 0;
  for (std::size_t at = 0; at < pairs.size(); ++at)
    squares += std::pow(weights[at] * (pairs[at].candidate - pairs[at].reference - mean.shift), 2);
  mean.count = 1 / squared_weights;
  if (pairs.size() > 1) mean.error = std::sqrt(squares / (1 - squared_weights));
  return mean;
}

// Other work only ever adds time, so a pair whose two runs took long together was disturbed, and
// gets little weight. The sum treats both runs alike, so the weights favour neither program.
std::vector<double> weights_by_quietness(std::span<const Pair> pairs) {
  constexpr double timing_error = 0.002;
  std::vector<double> sums;
  for (const Pair& pair : pairs) sums.push_back(pair.reference + pair.candidate);
  const double least = std::ranges::min(sums);
  const double usual_excess = 1.3 * (quantile(sums, 1.0 / 3) - least) + timing_error;
  std::vector<double> weights;
  for (const double sum : sums)
    weights.push_back(1 / (1 + std::pow((sum - least) / usual_excess, 4)));
  return weights;
}

}  // namespace

PairedShift judge_pairs(std::span<const Pair> pairs, PairedQuestion question, bool is_last) {
  using enum PairedShift::Answer;
  const WeightedShift quiet = weighted_shift(pairs, weights_by_quietness(pairs));
  // A candidate that is slow in only some of its runs shows only in the plain mean.
  const WeightedShift plain = weighted_shift(pairs, std::vector<double>(pairs.size(), 1));
  if (pairs.size() < (is_last ? fewest_pairs : first_early_look))
    return quiet.as(open, pairs.size());

  const auto is_slower = [&](const WeightedShift& mean, double chance) {
    return mean.shift > std::max(question.threshold, mean.margin(chance));
  };
  if (is_slower(quiet, is_last ? last_false_alarm : early_false_alarm))
    return quiet.as(slower, pairs.size());
  if (is_slower(plain, early_false_alarm)) return plain.as(slower, pairs.size());
  const bool may_end = is_last
                           ? plain.shift - plain.margin(last_false_alarm) < question.threshold
                           : quiet.shift < question.threshold && plain.shift < question.rule_out;
  const bool is_ruled_out =
      quiet.shift + quiet.margin(is_last ? last_miss : early_miss) < question.rule_out;
  return quiet.as(may_end && is_ruled_out ? not_slower : open, pairs.size());
}

}  // namespace cubeprobe::stats
