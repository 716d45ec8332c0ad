#include "lib/measure/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/measure/statistics.hpp"

namespace cubeprobe {
namespace {

// Spread and peak depend on the length of a sample, so only a tiny budget changes it.
constexpr Seconds usual_sample_time = std::chrono::milliseconds(5);
constexpr Seconds shortest_sample_time = std::chrono::microseconds(200);
constexpr std::size_t least_rounds = 5;
constexpr double settled_error = 0.01;

}  // namespace

Measurement measure(Sampler& sampler, const Selection& selection, MeasureTime time) {
  const Seconds start = sampler.now();
  std::set<Choice> others(selection.shapes.begin(), selection.shapes.end());
  others.insert({selection.saturating, selection.ordinary.value_or(selection.fastest)});
  others.erase(selection.fastest);
  sampler.prepare(selection.fastest);
  for (const Choice choice : others) sampler.prepare(choice);

  const std::size_t repeats = std::max<std::size_t>(4, others.size());
  const auto slots = static_cast<double>(least_rounds * (repeats + others.size()));
  const Seconds sample_time =
      std::clamp(time.most / slots, shortest_sample_time, usual_sample_time);

  Measurement result;
  std::map<Choice, std::vector<Sample>> samples;
  std::vector<Sample>& fastest = samples[selection.fastest];
  // Neighbouring samples share the machine's mood, so the error is judged from whole rounds.
  std::vector<double> round_rates;
  Seconds longest_round{};
  do {
    const Seconds round_start = sampler.now();
    for (std::size_t i = 0; i < repeats; ++i) {
      fastest.push_back(sampler.take(selection.fastest, sample_time));
    }
    for (const Choice choice : others) samples[choice].push_back(sampler.take(choice, sample_time));

    round_rates.push_back(sustained_rate(std::span(fastest).last(repeats)));
    if (const auto spread = relative_spread(round_rates)) {
      result.error = *spread / std::sqrt(static_cast<double>(round_rates.size()));
    }
    result.settled = round_rates.size() >= least_rounds && result.error < settled_error;
    longest_round = std::max(longest_round, sampler.now() - round_start);
    result.span = sampler.now() - start;
  } while (result.span + longest_round <= time.most &&
           (!result.settled || result.span < time.least));

  for (const auto& [choice, taken] : samples) result.rates[choice] = sustained_rate(taken);
  std::vector<double> rates(fastest.size());
  std::ranges::transform(fastest, rates.begin(), rate);
  result.samples = rates.size();
  result.peak = quantile(rates, 0.95);
  result.spread = relative_spread(rates);
  return result;
}

}  // namespace cubeprobe
