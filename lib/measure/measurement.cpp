#include "lib/measure/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/base/stats/summary.hpp"

namespace cubeprobe {
namespace {

constexpr std::size_t least_rounds = 5;
constexpr double settled_error = 0.01;
constexpr double least_lead = 1.02;

std::optional<double> relative_error(std::span<const double> values) {
  const auto spread = stats::relative_spread(values);
  if (!spread) return std::nullopt;
  return *spread / std::sqrt(static_cast<double>(values.size()));
}

// Whether `one` is above `factor` times `other` by more than noise could explain.
bool clearly_above(const Estimate& one, double factor, const Estimate& other) {
  constexpr double standard_errors = 3;
  if (one.rounds.size() < least_rounds) return false;
  std::vector<double> ratios(one.rounds.size());
  std::ranges::transform(one.rounds, other.rounds, ratios.begin(), std::divides{});
  const double margin = standard_errors * relative_error(ratios).value_or(0);
  return one.rate > other.rate * factor * (1 + margin);
}

Selection with_knee(Selection selection, const Measurement& measured,
                    bool (*saturates)(const Estimate& shape, const Estimate& top)) {
  // The search puts the knee right at the threshold, so half the time it measures just below it.
  const Estimate& top = measured.estimates.at(selection.fastest);
  const Estimate& knee = measured.estimates.at(selection.saturating);
  // Too few workers cost a program more than too many, so the allowance for noise is limited.
  constexpr double least_share = 0.87;
  if (selection.saturating.workers >= selection.fastest.workers ||
      knee.rate < top.rate * least_share ||
      clearly_above(top, least_lead / saturation_share, knee)) {
    selection.saturating = selection.fastest;
  }
  for (const Choice shape : selection.shapes) {
    if (shape.workers < selection.saturating.workers &&
        saturates(measured.estimates.at(shape), top)) {
      selection.saturating = shape;
    }
  }
  return selection;
}

}  // namespace

void Estimate::summarize(std::span<const Sample> taken) {
  std::vector<double> rates(taken.size());
  std::ranges::transform(taken, rates.begin(), cubeprobe::rate);
  rate = sustained_rate(taken);
  peak = stats::quantile(rates, 0.95);
  samples = taken.size();
  spread = stats::relative_spread(rates);
}

std::optional<double> Estimate::error() const {
  return relative_error(rounds);
}

bool Estimate::settled() const {
  return rounds.size() >= least_rounds && error() < settled_error;
}

Measurement measure_selection(Sampler& sampler, const Selection& selection, MeasureTime time) {
  const Seconds start = sampler.now();
  std::set<Choice> choices(selection.shapes.begin(), selection.shapes.end());
  choices.insert({selection.fastest, selection.saturating,
                  selection.ordinary.value_or(selection.fastest),
                  selection.plain.value_or(selection.fastest)});
  for (const Choice choice : choices) sampler.prepare(choice);

  const std::size_t others = choices.size() - 1;
  const std::size_t repeats = std::max<std::size_t>(4, others);
  // Room for one more round covers the time between samples.
  const auto slots = static_cast<double>((least_rounds + 1) * (repeats + others));
  const Seconds sample_time =
      std::clamp(time.most / slots, shortest_sample_time, usual_sample_time);

  Measurement result;
  std::map<Choice, std::vector<Sample>> samples;
  Seconds longest_round{};
  do {
    const Seconds round_start = sampler.now();
    for (const Choice choice : choices) {
      const std::size_t count = choice == selection.fastest ? repeats : 1;
      std::vector<Sample>& taken = samples[choice];
      for (std::size_t i = 0; i < count; ++i) taken.push_back(sampler.take(choice, sample_time));
      result.estimates[choice].rounds.push_back(sustained_rate(std::span(taken).last(count)));
    }
    longest_round = std::max(longest_round, sampler.now() - round_start);
    result.span = sampler.now() - start;
  } while (result.span + longest_round <= time.most &&
           (result.span < time.least || !result.estimates.at(selection.fastest).settled()));

  for (auto& [choice, estimate] : result.estimates) estimate.summarize(samples.at(choice));
  return result;
}

Selection corrected(Selection selection, const Measurement& measured) {
  const auto& estimates = measured.estimates;
  const Choice best = std::ranges::max_element(estimates, {}, [](const auto& entry) {
                        return entry.second.rate;
                      })->first;
  if (clearly_above(estimates.at(best), least_lead, estimates.at(selection.fastest))) {
    selection.fastest = best;
    std::ranges::replace(selection.shapes, best.workers, best, &Choice::workers);
    if (selection.ordinary) selection.ordinary->workers = best.workers;
  }
  return with_knee(selection, measured, [](const Estimate& shape, const Estimate& top) {
    return shape.rate >= top.rate * saturation_share;
  });
}

Selection reviewed(Selection selection, const Measurement& measured) {
  return with_knee(std::move(selection), measured, [](const Estimate& shape, const Estimate& top) {
    return clearly_above(shape, saturation_share, top);
  });
}

}  // namespace cubeprobe
