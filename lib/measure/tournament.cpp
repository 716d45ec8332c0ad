#include "lib/measure/tournament.hpp"

#include <algorithm>

#include "lib/base/stats/summary.hpp"
#include "lib/measure/placed_rounds.hpp"

namespace cubeprobe {
namespace {

// Every entrant gets this many rounds, since one sample can be an outlier.
constexpr std::size_t first_rounds = 2;
// Only a candidate that came close to leading an earlier comparison gets this many rounds.
constexpr std::size_t contender_rounds = 8;
// A gain smaller than this is not worth the samples that it takes to see.
constexpr double negligible_gain = 0.005;
// These two limits bound the time spent on equally fast candidates, however large the budget.
constexpr std::size_t most_meetings = 50;
constexpr std::size_t most_challengers = 6;

void remove_repeats(std::vector<Choice>& choices) {
  std::ranges::sort(choices);
  choices.erase(std::ranges::unique(choices).begin(), choices.end());
}

}  // namespace

Tournament::Tournament(Sampler& sampler, Seconds sample_time, Seconds deadline, std::uint32_t seed)
    : sampler_(sampler), sample_time_(sample_time), deadline_(deadline), random_(seed) {}

bool Tournament::play(std::vector<Choice> round) {
  remove_repeats(round);
  std::ranges::shuffle(round, random_);
  // Switching the kind of stores costs a pass through the caches, so a round switches only once.
  const auto ordinary = [&](Choice choice) {
    return sampler_.variants()[choice.variant].ordinary_stores;
  };
  const bool opening = ordinary(round.front());
  std::ranges::stable_partition(round, [&](Choice choice) { return ordinary(choice) == opening; });
  const Seconds last_start = deadline_ - sample_time_;
  for (const Choice choice : round) {
    if (now() > last_start) return false;
    sampler_.prepare(choice);
  }
  // The ranking compares only the samples of one round, and so never those of two placements.
  PlacedRounds placed(sampler_, round, [this](Choice) { return sample_time_; });
  if (!placed.add_round(0, last_start)) return false;
  std::vector<Ranking::Rate> rates;
  for (const std::vector<Sample>& taken : placed.samples())
    rates.push_back({round[rates.size()], rate(taken.front())});
  ranking_.add_round(rates);
  return true;
}

bool Tournament::race(std::vector<Choice> entrants, Seconds until) {
  remove_repeats(entrants);
  while (true) {
    std::vector<Choice> round;
    std::vector<Choice> known;
    for (const Choice choice : entrants) {
      (ranking_.rounds(choice) < first_rounds ? round : known).push_back(choice);
    }
    if (round.empty()) break;
    // New entrants are ranked by sharing a round with a candidate whose score is known.
    if (known.empty()) known = ranking_.ranked();
    if (!known.empty()) round.push_back(ranking_.leader(known));
    if (!play(round)) return false;
  }
  while (now() < until) {
    const Choice leader = ranking_.leader(entrants);
    std::vector<Choice> round = challengers(entrants, leader);
    if (round.empty()) break;
    round.push_back(leader);
    if (!play(round)) break;
  }
  return true;
}

std::vector<Choice> Tournament::challengers(std::span<const Choice> entrants, Choice leader) const {
  std::vector<std::pair<double, Choice>> hopeful;
  for (const Choice choice : entrants) {
    if (choice == leader || ranking_.meetings(choice, leader) >= most_meetings) continue;
    double hope = ranking_.score(choice) + 2 * ranking_.error(choice, leader);
    // With so few samples, one that was interrupted drags the score far down.
    if (ranking_.rounds(choice) <= first_rounds)
      hope = std::max(hope, ranking_.best_single_score(choice));
    // Winners of separate comparisons are linked by few samples, so compare them directly.
    if (ranking_.rounds(choice) >= contender_rounds &&
        ranking_.meetings(choice, leader) < first_rounds) {
      hope = std::max(hope, ranking_.score(leader)) + 2 * negligible_gain;
    }
    if (hope > ranking_.score(leader) + negligible_gain) hopeful.emplace_back(hope, choice);
  }
  std::ranges::sort(hopeful, std::greater{});
  std::vector<Choice> round;
  for (const auto& [hope, choice] : hopeful) {
    if (round.size() < most_challengers) round.push_back(choice);
  }
  return round;
}

}  // namespace cubeprobe
