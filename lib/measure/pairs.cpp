#include "lib/measure/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "lib/measure/placed_rounds.hpp"

namespace cubeprobe {

std::optional<stats::PairedShift> compare_in_pairs(Sampler& sampler, Choice reference,
                                                   Choice candidate, stats::PairedQuestion question,
                                                   const std::function<Seconds()>& deadline,
                                                   std::uint32_t seed) {
  // This bounds the number of interim tests, and so their chance of a false alarm.
  constexpr std::size_t most_pairs = 400;
  // A fixed order would let a periodic load, or the run before, always fall on the same choice.
  std::mt19937 random(seed);
  std::vector<stats::Pair> pairs;
  Seconds longest{};
  while (true) {
    const Seconds start = sampler.now();
    PlacedRounds round(sampler, {reference, candidate}, [](Choice) { return Seconds{}; });
    round.add_round(random() % 2);
    const PlacedRounds::Samples samples = round.samples();
    if (samples[0][0].failed() || samples[1][0].failed()) return std::nullopt;
    pairs.push_back({-std::log(rate(samples[0][0])), -std::log(rate(samples[1][0]))});
    longest = std::max(longest, sampler.now() - start);
    const bool is_last = pairs.size() == most_pairs || sampler.now() + longest > deadline();
    const stats::PairedShift shift = stats::judge_pairs(pairs, question, is_last);
    if (is_last || shift.answer != stats::PairedShift::Answer::open) return shift;
  }
}

}  // namespace cubeprobe
