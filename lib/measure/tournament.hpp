// Runs candidates against each other in shuffled rounds of short samples, up to a deadline.
#pragma once

#include <random>
#include <set>

#include "lib/measure/ranking.hpp"
#include "lib/measure/sampler.hpp"

namespace cubeprobe {

struct TournamentRules {
  Seconds sample_time{};
  // A gain smaller than this is not worth the samples that it takes to see.
  double negligible_gain = 0.005;
  // This bounds the time spent on equally fast candidates, however large the budget.
  std::size_t most_meetings = 50;
  // Where several choices mean the same, it gives the one that stands for them.
  std::function<Choice(Choice)> canonical = [](Choice choice) { return choice; };
};

// A choice whose sample fails leaves the ranking, and is never sampled again.
class Tournament {
 public:
  Tournament(Sampler& sampler, TournamentRules rules, Seconds deadline, std::uint32_t seed);

  // Samples each choice once. Returns false, and discards the round, if the deadline comes first.
  bool play(std::vector<Choice> round);

  // Gives every entrant its first rounds, then keeps sampling any that might beat the leader, until
  // none is left or the time is `until`. False if the deadline cut the first rounds short.
  bool race(std::vector<Choice> entrants, Seconds until);

  [[nodiscard]] const Ranking& ranking() const { return ranking_; }
  [[nodiscard]] bool has_failed(Choice choice) const { return failed_.contains(choice); }
  [[nodiscard]] Seconds now() const { return sampler_.now(); }

 private:
  // Each once, without those that have failed.
  [[nodiscard]] std::vector<Choice> eligible(std::span<const Choice> choices) const;
  [[nodiscard]] std::vector<Choice> challengers(std::span<const Choice> entrants,
                                                Choice leader) const;

  Sampler& sampler_;
  TournamentRules rules_;
  Seconds deadline_;
  std::minstd_rand random_;
  Ranking ranking_;
  std::set<Choice> failed_;
};

}  // namespace cubeprobe
