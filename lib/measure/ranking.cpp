#include "lib/measure/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "lib/measure/statistics.hpp"

namespace cubeprobe {

void Ranking::add_round(std::span<const Rate> rates) {
  std::vector<double> levels;
  for (const auto& [choice, value] : rates) {
    if (entries_.contains(choice)) levels.push_back(std::log(value) - score(choice));
  }
  const double level = levels.empty() ? 0 : quantile(levels, 0.5);
  for (const auto& [choice, value] : rates) {
    Entry& entry = entries_.try_emplace(choice, Entry{std::log(value) - level}).first->second;
    entry.log_rates[levels_.size()] = std::log(value);
  }
  levels_.push_back(level);
  refit();
  estimate_noise();
}

// Moves scores and levels in turn by their mean residual. Residuals are clipped, since an interrupt
// can halve one short sample.
void Ranking::refit() {
  constexpr int passes = 12;
  struct Point {
    double* score;
    std::size_t round;
    double log_rate;
  };
  std::vector<Point> points;
  std::vector<double> round_sizes(levels_.size());
  for (auto& [choice, entry] : entries_) {
    for (const auto& [round, log_rate] : entry.log_rates) {
      points.push_back({&entry.score, round, log_rate});
      ++round_sizes[round];
    }
  }
  const auto residual = [&](const Point& point) {
    return std::clamp(point.log_rate - *point.score - levels_[point.round], -2 * noise_,
                      2 * noise_);
  };
  std::vector<double> shifts(levels_.size());
  for (int pass = 0; pass < passes; ++pass) {
    auto point = points.begin();
    for (auto& [choice, entry] : entries_) {
      double shift = 0;
      for (std::size_t i = 0; i < entry.log_rates.size(); ++i) shift += residual(*point++);
      entry.score += shift / static_cast<double>(entry.log_rates.size());
    }
    std::ranges::fill(shifts, 0);
    for (const Point& each : points) shifts[each.round] += residual(each);
    for (std::size_t round = 0; round < levels_.size(); ++round) {
      levels_[round] += shifts[round] / round_sizes[round];
    }
  }
}

void Ranking::estimate_noise() {
  constexpr double least_freedom = 6;
  constexpr double least_noise = 0.002;
  constexpr double normal_median_deviation = 0.6745;
  std::vector<double> deviations;
  double unknowns = static_cast<double>(levels_.size()) - 1;
  for (const auto& [choice, entry] : entries_) {
    if (entry.log_rates.size() < 2) continue;  // A lone sample fits itself perfectly.
    ++unknowns;
    for (const auto& [round, log_rate] : entry.log_rates) {
      deviations.push_back(std::abs(log_rate - entry.score - levels_[round]));
    }
  }
  const auto count = static_cast<double>(deviations.size());
  if (count - unknowns < least_freedom) return;
  noise_ = std::max(least_noise, quantile(deviations, 0.5) / normal_median_deviation *
                                     std::sqrt(count / (count - unknowns)));
}

std::vector<Choice> Ranking::ranked() const {
  std::vector<Choice> choices;
  choices.reserve(entries_.size());
  for (const auto& [choice, entry] : entries_) choices.push_back(choice);
  return choices;
}

std::size_t Ranking::rounds(Choice choice) const {
  return entries_.contains(choice) ? entries_.at(choice).log_rates.size() : 0;
}

double Ranking::best_showing(Choice choice) const {
  double best = score(choice);
  for (const auto& [round, log_rate] : entries_.at(choice).log_rates) {
    best = std::max(best, log_rate - levels_[round]);
  }
  return best;
}

std::size_t Ranking::meetings(Choice one, Choice other) const {
  const auto& others = entries_.at(other).log_rates;
  return static_cast<std::size_t>(
      std::ranges::count_if(entries_.at(one).log_rates,
                            [&](const auto& sample) { return others.contains(sample.first); }));
}

double Ranking::error(Choice one, Choice other) const {
  // Links through third candidates are counted as one meeting, however many there are.
  return noise_ *
         std::sqrt(2 / static_cast<double>(std::max<std::size_t>(meetings(one, other), 1)));
}

Choice Ranking::leader(std::span<const Choice> among) const {
  return std::ranges::max(among, {}, [&](Choice choice) {
    return score(choice) - noise_ / std::sqrt(static_cast<double>(rounds(choice)));
  });
}

}  // namespace cubeprobe
