// Runs candidates against each other in shuffled rounds of short samples, up to a deadline.
#pragma once

#include <random>

#include "lib/measure/ranking.hpp"
#include "lib/measure/sampler.hpp"

namespace cubeprobe {

class Tournament {
 public:
  Tournament(Sampler& sampler, Seconds sample_time, Seconds deadline, std::uint32_t seed);

  // Samples each choice once. Returns false, and discards the round, if the deadline comes first.
  bool play(std::vector<Choice> round);

  // Gives every entrant its first rounds, then keeps sampling any that might beat the leader, until
  // none is left or the time is `until`. False if the deadline cut the first rounds short.
  bool race(std::vector<Choice> entrants, Seconds until);

  [[nodiscard]] const Ranking& ranking() const { return ranking_; }
  [[nodiscard]] Seconds now() const { return sampler_.now(); }

 private:
  [[nodiscard]] std::vector<Choice> challengers(std::span<const Choice> entrants,
                                                Choice leader) const;

  Sampler& sampler_;
  Seconds sample_time_;
  Seconds deadline_;
  std::minstd_rand random_;
  Ranking ranking_;
};

}  // namespace cubeprobe
