#include "lib/measure/ranking.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/stats/summary.hpp"

namespace cubeprobe {

void Ranking::add_round(std::span<const Rate> rates) {
  std::vector<double> levels;
  for (const auto& [choice, value] : rates) {
    if (entries_.contains(choice)) levels.push_back(std::log(value) - score(choice));
  }
  const double level = levels.empty() ? 0 : stats::quantile(levels, 0.5);
  stats::Round& round = rounds_.emplace_back();
  for (const auto& [choice, value] : rates) {
    const auto [entry, is_new] = entries_.try_emplace(choice, Entry{scores_.size()});
    if (is_new) scores_.push_back(std::log(value) - level);
    entry->second.log_rates[levels_.size()] = std::log(value);
    round.push_back({entry->second.index, std::log(value)});
  }
  levels_.push_back(level);
  refit();
  estimate_noise();
}

// An interrupt can halve one short sample, and nothing makes one too fast. So a sample gets less
// weight the further it falls short of the last fit, but never so little that a wrong fit could
// explain away all the samples against it.
void Ranking::refit() {
  constexpr int passes = 2;
  constexpr double least_suspect = 0.05;
  const double suspect = std::max(1.5 * noise_, least_suspect);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t round = 0; round < rounds_.size(); ++round) {
      for (stats::RoundValue& each : rounds_[round]) {
        const double shortfall = scores_[each.candidate] + levels_[round] - each.value;
        each.weight = suspect / std::max(shortfall, suspect);
      }
    }
    stats::fit_scores(rounds_, scores_);
    std::ranges::transform(rounds_, levels_.begin(), [&](const stats::Round& round) {
      return stats::level_of(round, scores_);
    });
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
      deviations.push_back(std::abs(log_rate - scores_[entry.index] - levels_[round]));
    }
  }
  const auto count = static_cast<double>(deviations.size());
  if (count - unknowns < least_freedom) return;
  noise_ = std::max(least_noise, stats::quantile(deviations, 0.5) / normal_median_deviation *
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

double Ranking::best_single_score(Choice choice) const {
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
  // Candidates that never shared a round are linked through others, which counts as one round.
  return noise_ *
         std::sqrt(2 / static_cast<double>(std::max<std::size_t>(meetings(one, other), 1)));
}

Choice Ranking::leader(std::span<const Choice> among) const {
  return std::ranges::max(among, {}, [&](Choice choice) {
    return score(choice) - noise_ / std::sqrt(static_cast<double>(rounds(choice)));
  });
}

}  // namespace cubeprobe
