#include "lib/base/stats/paired.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lib/base/stats/student.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::stats {
namespace {

// The test is repeated after each pair, and may stop early once the noise can be told.
constexpr std::size_t pairs_to_accuse = 10;
constexpr std::size_t pairs_to_clear =
    12;  // A slow run in every four is then likely to have shown.
// The chances of a wrong answer in one test. The early tests are many, so each gets little.
constexpr double early_false_alarm = 0.0002;
constexpr double last_false_alarm = 0.004;
constexpr double early_miss = 0.002;
constexpr double last_miss = 0.05;
constexpr double one_sided_by_chance = 0.025;
constexpr double least_one_sided_gap = 0.02;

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
// gets little weight. The sum treats both runs alike, so the weights favour neither of two
// programs that vary equally.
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
  const WeightedShift plain = weighted_shift(pairs, std::vector<double>(pairs.size(), 1));
  // If the slow runs are mostly of one program, they are its own doing, and only the plain mean
  // counts them.
  const bool is_one_sided = std::abs(plain.shift - quiet.shift) >
                            std::max(least_one_sided_gap, plain.margin(one_sided_by_chance));
  const WeightedShift& mean = is_one_sided ? plain : quiet;
  const std::size_t count = pairs.size();
  const double false_alarm = is_last ? last_false_alarm : early_false_alarm;
  const bool is_slower =
      mean.shift >
      std::max(question.threshold, mean.margin(is_one_sided ? false_alarm / 2 : false_alarm));
  const bool is_ruled_out =
      mean.shift + mean.margin(is_last ? last_miss : early_miss) < question.rule_out;
  if (is_last && count >= fewest_pairs) {
    if (is_slower) return mean.as(slower, count);
    return mean.as(is_ruled_out ? not_slower : open, count);
  }
  // While the plain mean says otherwise, more pairs may yet show that the slow runs are one-sided.
  if (count >= pairs_to_accuse && is_slower && plain.shift > question.threshold)
    return mean.as(slower, count);
  const bool is_cleared =
      is_ruled_out && mean.shift < question.threshold && plain.shift < question.rule_out;
  return mean.as(count >= pairs_to_clear && is_cleared ? not_slower : open, count);
}

}  // namespace cubeprobe::stats
