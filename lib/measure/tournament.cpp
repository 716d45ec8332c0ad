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
constexpr std::size_t most_challengers = 6;

}  // namespace

Tournament::Tournament(Sampler& sampler, TournamentRules rules, Seconds deadline,
                       std::uint32_t seed)
    : sampler_(sampler), rules_(std::move(rules)), deadline_(deadline), random_(seed) {}

std::vector<Choice> Tournament::eligible(std::span<const Choice> choices) const {
  std::set<Choice> distinct;
  for (const Choice choice : choices) distinct.insert(rules_.canonical(choice));
  std::vector<Choice> sound;
  std::ranges::set_difference(distinct, failed_, std::back_inserter(sound));
  return sound;
}

bool Tournament::play(std::vector<Choice> round) {
  round = eligible(round);
  std::ranges::shuffle(round, random_);
  // Switching the kind of stores costs a pass through the caches, so a round switches only once.
  const auto ordinary = [&](Choice choice) {
    return sampler_.variants()[choice.variant].ordinary_stores;
  };
  const bool opening = ordinary(round.front());
  std::ranges::stable_partition(round, [&](Choice choice) { return ordinary(choice) == opening; });
  const Seconds last_start = deadline_ - rules_.sample_time;
  for (const Choice choice : round) {
    if (now() > last_start) return false;
    sampler_.prepare(choice);
  }
  // The ranking compares only the samples of one round, and so never those of two placements.
  PlacedRounds placed(sampler_, round, [this](Choice) { return rules_.sample_time; });
  if (!placed.add_round(0, last_start)) return false;
  std::vector<Ranking::Rate> rates;
  for (std::size_t slot = 0; const std::vector<Sample>& taken : placed.samples()) {
    const Choice choice = round[slot++];
    if (taken.front().failed()) {
      failed_.insert(choice);
      ranking_.remove(choice);
    } else {
      rates.push_back({choice, rate(taken.front())});
    }
  }
  if (!rates.empty()) ranking_.add_round(rates);
  return true;
}

bool Tournament::race(std::vector<Choice> entrants, Seconds until) {
  while (true) {
    entrants = eligible(entrants);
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
  for (; !entrants.empty() && now() < until; entrants = eligible(entrants)) {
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
    if (choice == leader || ranking_.meetings(choice, leader) >= rules_.most_meetings) continue;
    double hope = ranking_.score(choice) + 2 * ranking_.error(choice, leader);
    // With so few samples, one that was interrupted drags the score far down.
    if (ranking_.rounds(choice) <= first_rounds)
      hope = std::max(hope, ranking_.best_single_score(choice));
    // Winners of separate comparisons are linked by few samples, so compare them directly.
    if (ranking_.rounds(choice) >= contender_rounds &&
        ranking_.meetings(choice, leader) < first_rounds) {
      hope = std::max(hope, ranking_.score(leader)) + 2 * rules_.negligible_gain;
    }
    if (hope > ranking_.score(leader) + rules_.negligible_gain) hopeful.emplace_back(hope, choice);
  }
  std::ranges::sort(hopeful, std::greater{});
  std::vector<Choice> round;
  for (const auto& [hope, choice] : hopeful) {
    if (round.size() < most_challengers) round.push_back(choice);
  }
  return round;
}

}  // namespace cubeprobe
