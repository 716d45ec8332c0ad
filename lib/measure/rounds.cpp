#include "lib/measure/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "lib/base/stats/summary.hpp"
#include "lib/measure/budget.hpp"

namespace cubeprobe {
namespace {

std::vector<double> rising_rates(std::span<const Sample> samples) {
  std::vector<double> rates;
  std::ranges::transform(samples, std::back_inserter(rates), rate);
  std::ranges::sort(rates);
  return rates;
}

}  // namespace

double Rounds::median_rate(std::size_t point) const {
  return stats::quantile(rising_rates(samples.at(point)), 0.5);
}

double Rounds::undisturbed_rate(std::size_t point) const {
  const std::vector<double> rates = rising_rates(samples.at(point));
  const std::span faster = std::span(rates).subspan(rates.size() / 2);
  return std::reduce(faster.begin(), faster.end()) / static_cast<double>(faster.size());
}

Estimate Rounds::estimate(std::span<const std::size_t> points, RateOf rate_of) const {
  Estimate found;
  std::vector<Sample> joined;
  for (std::size_t round = 0; round < samples.front().size(); ++round) {
    double logs = 0;
    Seconds elapsed{};
    for (const std::size_t point : points) {
      logs += std::log(rate(samples.at(point)[round]));
      elapsed += samples.at(point)[round].elapsed;
    }
    found.rounds.push_back(std::exp(logs / static_cast<double>(points.size())));
    joined.push_back({found.rounds.back() * elapsed.count(), elapsed});
  }
  found.summarize(joined);
  double logs = 0;
  for (const std::size_t point : points) logs += std::log((this->*rate_of)(point));
  found.rate = std::exp(logs / static_cast<double>(points.size()));
  return found;
}

Rounds measure_in_rounds(Sampler& sampler, std::vector<Choice> points, RoundLimits limits,
                         std::uint32_t seed, const MorePoints& more) {
  const auto [most, most_while_few, most_rounds] = limits;
  // Warming up takes longer than sampling, so only about half of these rounds will fit.
  constexpr double wanted_rounds = 24;
  // Stop adding points while Rounds::least rounds still fit, with a margin for a slow one.
  const Seconds longest_first_round = most / (Rounds::least + 0.5);
  const Seconds start = sampler.now();
  for (const Choice point : points) sampler.prepare(point);
  const Seconds share = most / wanted_rounds / static_cast<double>(points.size());

  const std::size_t given = points.size();
  // Without jitter, a time slice or a quota's period would hit the same points in every round.
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> jitter(0.5, 1.5);
  PlacedRounds placed(sampler, std::move(points), [&](Choice point) {
    // More workers finish further apart, so they need longer samples.
    const Seconds least =
        shortest_sample_time + search_sample_time(point.workers) - search_sample_time(0);
    return std::max(least, std::min(share, usual_sample_time) * jitter(random));
  });
  const auto add_points = [&] {
    std::vector<double> rates;
    for (const std::vector<Sample>& taken : placed.samples()) rates.push_back(rate(taken.front()));
    for (const Choice point : more(rates)) placed.add_slot(point);
    return placed.slots() > rates.size() && placed.add_round(rates.size());
  };
  const auto few = [&] { return placed.count() < Rounds::least; };
  Seconds span{};
  Seconds longest_round{};
  do {
    const Seconds round_start = sampler.now();
    // Rotate rather than shuffle: each point leaves the caches much as the next one needs them.
    placed.add_round(random() % placed.slots());
    bool adding = more && placed.count() == 1;
    while (adding && sampler.now() - start < longest_first_round) adding = add_points();
    longest_round = std::max(longest_round, sampler.now() - round_start);
    span = sampler.now() - start;
    if (placed.count() >= most_rounds && span >= 2 * least_kept_span) break;
  } while (span + longest_round <= (few() ? most_while_few : most) ||
           (few() && placed.slots() > given));
  placed.make_up_for_moves(Rounds::least);

  Rounds rounds{placed.samples(), span, placed.provenance(), placed.others()};
  for (std::size_t at = 0; at < placed.slots(); ++at)
    rounds.best_rates.push_back(placed.best_rate(at));
  return rounds;
}

}  // namespace cubeprobe
