#include "lib/base/stats/fit.hpp"

#include <numeric>

namespace cubeprobe::stats {
namespace {

// For each candidate, the weighted sum of how far `quantity` lies above its mean in each round.
template <typename Quantity>
std::vector<double> leads(std::span<const Round> rounds, std::size_t candidates,
                          Quantity quantity) {
  std::vector<double> sums(candidates);
  for (const Round& round : rounds) {
    double total = 0;
    double weight = 0;
    for (const RoundValue& each : round) {
      total += each.weight * quantity(each);
      weight += each.weight;
    }
    const double mean = total / weight;
    for (const RoundValue& each : round) {
      sums[each.candidate] += each.weight * (quantity(each) - mean);
    }
  }
  return sums;
}

double dot(std::span<const double> one, std::span<const double> other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

}  // namespace

double level_of(const Round& round, std::span<const double> scores) {
  double total = 0;
  double weight = 0;
  for (const RoundValue& each : round) {
    total += each.weight * (each.value - scores[each.candidate]);
    weight += each.weight;
  }
  return total / weight;
}

// Uses conjugate gradients. Adjusting scores and levels in turn would take hundreds of passes to
// move a group of candidates that share many rounds with each other and few with the rest.
void fit_scores(std::span<const Round> rounds, std::vector<double>& scores) {
  constexpr int most_steps = 20;
  constexpr double close_enough = 1e-8;
  const std::size_t count = scores.size();
  std::vector<double> weights(count);
  for (const Round& round : rounds) {
    for (const RoundValue& each : round) weights[each.candidate] += each.weight;
  }
  std::vector<double> residual = leads(
      rounds, count, [&](const RoundValue& each) { return each.value - scores[each.candidate]; });
  std::vector<double> scaled(count);
  std::vector<double> direction(count);
  double previous = 1;
  for (int step = 0; step < most_steps; ++step) {
    for (std::size_t i = 0; i < count; ++i) scaled[i] = residual[i] / weights[i];
    const double size = dot(residual, scaled);
    if (size < close_enough) return;
    for (std::size_t i = 0; i < count; ++i)
      direction[i] = scaled[i] + size / previous * direction[i];
    previous = size;
    const std::vector<double> effect =
        leads(rounds, count, [&](const RoundValue& each) { return direction[each.candidate]; });
    const double length = size / dot(direction, effect);
    for (std::size_t i = 0; i < count; ++i) {
      scores[i] += length * direction[i];
      residual[i] -= length * effect[i];
    }
  }
}

}  // namespace cubeprobe::stats
