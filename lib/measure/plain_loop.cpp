#include "lib/measure/plain_loop.hpp"

#include <algorithm>

#include "lib/base/stats/summary.hpp"
#include "lib/measure/rounds.hpp"

namespace cubeprobe {

namespace {

// The median rate at each worker count, for a loop that gives every worker an equal part.
std::vector<double> rates_with_equal_parts(const Rounds& rounds) {
  std::vector<double> rates;
  for (const std::vector<Sample>& samples : rounds.samples) {
    std::vector<double> sampled;
    for (const Sample& sample : samples) sampled.push_back(rate(sample) * sample.evenness);
    rates.push_back(stats::quantile(sampled, 0.5));
  }
  return rates;
}

std::size_t first_within(std::span<const double> rates, double share_of_best) {
  const double enough = std::ranges::max(rates) * share_of_best;
  return static_cast<std::size_t>(
      std::ranges::find_if(rates, [&](double each) { return each >= enough; }) - rates.begin());
}

}  // namespace

std::optional<std::size_t> plain_loop_knee(Sampler& sampler, std::size_t variant,
                                           std::span<const std::size_t> counts, Seconds most,
                                           std::uint32_t seed) {
  // A program should get 95% of its best. The rest is a margin for the noise of so few samples.
  constexpr double close_share = 0.98;
  constexpr double far_share = 0.9;
  if (counts.size() == 1) return counts.front();
  std::vector<Choice> choices;
  for (const std::size_t workers : counts) choices.push_back({workers, variant});
  const Seconds end = sampler.now() + most;
  Rounds rounds = measure_in_rounds(sampler, choices, {most / 3}, seed);
  const std::vector<double> first_look = rates_with_equal_parts(rounds);
  const bool decided =
      !rounds.few() && first_within(first_look, far_share) == first_within(first_look, 1);
  if (!decided && sampler.now() < end) {
    const Rounds more = measure_in_rounds(sampler, choices, {end - sampler.now()}, seed + 1);
    for (std::size_t at = 0; at < counts.size(); ++at) {
      std::ranges::copy(more.samples[at], std::back_inserter(rounds.samples[at]));
    }
  }
  if (rounds.few()) return std::nullopt;
  return counts[first_within(rates_with_equal_parts(rounds), close_share)];
}

}  // namespace cubeprobe
