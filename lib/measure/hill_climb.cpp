#include "lib/measure/hill_climb.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/measure/tournament.hpp"

namespace cubeprobe {
namespace {

// Halving the workers of a program that scales loses more than this, and a dip in a curve less.
constexpr double least_share_to_go_on = 0.7;
// A difference in speed that is not worth further runs.
constexpr double negligible_difference = 0.02;
constexpr std::size_t most_runs_together = 8;

class HillClimb {
 public:
  HillClimb(Sampler& sampler, const ClimbSpace& space, Seconds deadline, std::uint32_t seed)
      : variants_(sampler.variants()),
        space_(space),
        deadline_(deadline),
        tournament_(sampler,
                    {space.sample_time, negligible_difference, most_runs_together, space.canonical},
                    deadline, seed) {}

  ClimbOutcome run() {
    const bool complete = run_scans();
    // Noise may have misled the first climb, so the second starts from a leader that was contested.
    for (int pass = 0; pass < 2 && climb(); ++pass) {
      const Seconds now = tournament_.now();
      const auto entrants = static_cast<double>(ranking().ranked().size());
      tournament_.race(ranking().ranked(), std::min(pass == 0 ? (now + deadline_) / 2 : deadline_,
                                                    now + space_.sample_time * (12 + entrants)));
    }
    if (ranking().ranked().empty()) return {std::nullopt, complete};
    const Choice fastest = simplest_of_the_fastest();
    ClimbOutcome outcome{fastest, complete, ranking().noise()};
    for (const Choice choice : ranking().ranked())
      outcome.shares[choice] = std::exp(ranking().score(choice) - ranking().score(fastest));
    return outcome;
  }

 private:
  [[nodiscard]] const Ranking& ranking() const { return tournament_.ranking(); }
  [[nodiscard]] Choice leader() const { return ranking().leader(ranking().ranked()); }
  [[nodiscard]] bool is_ranked(Choice choice) const {
    return ranking().rounds(space_.canonical(choice)) > 0;
  }
  [[nodiscard]] bool is_untried(Choice choice) const {
    return !is_ranked(choice) && !tournament_.has_failed(space_.canonical(choice));
  }

  // Takes a step down every list at once, so that they share their rounds. False if time ran out.
  bool run_scans() {
    std::vector<std::vector<Choice>> scans = space_.scans;
    for (std::size_t step = 0;; ++step) {
      std::erase_if(scans, [&](const std::vector<Choice>& scan) {
        if (step >= scan.size()) return true;
        return step > 0 && is_ranked(scan[step - 1]) &&
               ranking().best_single_score(space_.canonical(scan[step - 1])) <
                   ranking().score(leader()) + std::log(least_share_to_go_on);
      });
      if (scans.empty()) return true;
      std::vector<Choice> entrants;
      for (const std::vector<Choice>& scan : scans) entrants.push_back(scan[step]);
      if (!tournament_.race(entrants, {})) return false;
    }
  }

  // Tries the leader's neighbours until it has no untried one. False if no choice still works.
  bool climb() {
    while (!ranking().ranked().empty()) {
      std::vector<Choice> entrants = neighbours(leader());
      std::erase_if(entrants, [&](Choice choice) { return !is_untried(choice); });
      if (entrants.empty() || !tournament_.race(entrants, {})) break;
    }
    return !ranking().ranked().empty();
  }

  // The variants that differ in one trait, and the next counts to try on either side.
  [[nodiscard]] std::vector<Choice> neighbours(Choice top) const {
    std::vector<Choice> found;
    for (std::size_t variant = 0; variant < variants_.size(); ++variant) {
      if (distance(variants_[top.variant], variants_[variant]) == 1)
        found.push_back({top.workers, variant});
    }
    std::set<std::size_t> counts;
    for (const Choice choice : ranking().ranked()) counts.insert(choice.workers);
    for (const std::vector<Choice>& scan : space_.scans) {
      for (const Choice choice : scan) counts.insert(choice.workers);
    }
    std::erase_if(counts, [&](std::size_t count) {
      return tournament_.has_failed(space_.canonical({count, top.variant}));
    });
    const auto own = counts.find(top.workers);
    if (own != counts.begin()) found.push_back(next_try_towards(top, *std::prev(own)));
    if (std::next(own) != counts.end()) found.push_back(next_try_towards(top, *std::next(own)));
    return found;
  }

  // The leader's variant at that count, and after that at one between if a peak could lie there.
  [[nodiscard]] Choice next_try_towards(Choice top, std::size_t workers) const {
    const Choice other{workers, top.variant};
    if (!is_ranked(other)) return other;
    const auto [fewer, more] = std::minmax(top.workers, workers);
    const double ratio = static_cast<double>(more) / static_cast<double>(fewer);
    const double loss = ranking().score(top) - ranking().score(space_.canonical(other));
    // Speed grows at most as fast as the workers do. If it did, no count between can be faster.
    const double most_gain = workers < top.workers ? std::log(ratio) - loss : std::log(ratio);
    const bool is_level = ratio < 1.4 && loss < negligible_difference;
    if (is_level || most_gain < 3 * negligible_difference) return other;
    return {(fewer + more) / 2, top.variant};
  }

  [[nodiscard]] Choice simplest_of_the_fastest() const {
    std::vector<Choice> equals = ranking().ranked();
    const Choice top = leader();
    std::erase_if(equals, [&](Choice choice) {
      return choice.workers != top.workers ||
             ranking().score(choice) < ranking().score(top) - negligible_difference / 2;
    });
    return std::ranges::min(equals, {}, [&](Choice choice) {
      return std::pair(distance(variants_.front(), variants_[choice.variant]), choice != top);
    });
  }

  const std::vector<Variant>& variants_;
  const ClimbSpace& space_;
  Seconds deadline_;
  Tournament tournament_;
};

}  // namespace

ClimbOutcome hill_climb(Sampler& sampler, const ClimbSpace& space, Seconds deadline,
                        std::uint32_t seed) {
  return HillClimb(sampler, space, deadline, seed).run();
}

}  // namespace cubeprobe
