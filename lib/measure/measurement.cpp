#include "lib/measure/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/base/stats/summary.hpp"
#include "lib/report/trust.hpp"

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

Choice highest(const Estimates& estimates) {
  return std::ranges::max_element(estimates, {}, [](const auto& each) { return each.second.rate; })
      ->first;
}

Selection with_fastest(Selection selection, const Measurement& measured) {
  // This is no tie, even if the rounds are too few to know the noise.
  constexpr double wide_lead = 1.15;
  const Choice best = highest(measured.estimates);
  const Estimate& rival = measured.estimates.at(best);
  const Estimate& chosen = measured.estimates.at(selection.fastest);
  if (rival.rate > chosen.rate * wide_lead || clearly_above(rival, least_lead, chosen)) {
    selection.fastest = best;
    std::ranges::replace(selection.shapes, best.workers, best, &Choice::workers);
  }
  return selection;
}

// A choice may have several slots.
Estimates estimates_of(std::span<const Choice> slots, const PlacedRounds::Samples& by_slot) {
  Estimates estimates;
  std::map<Choice, std::vector<Sample>> all;
  for (std::size_t round = 0; round < by_slot.front().size(); ++round) {
    std::map<Choice, std::vector<Sample>> of_round;
    for (std::size_t at = 0; at < slots.size(); ++at) {
      of_round[slots[at]].push_back(by_slot[at][round]);
      all[slots[at]].push_back(by_slot[at][round]);
    }
    for (const auto& [choice, taken] : of_round)
      estimates[choice].rounds.push_back(sustained_rate(taken));
  }
  for (auto& [choice, estimate] : estimates) estimate.summarize(all.at(choice));
  return estimates;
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

  const std::size_t repeats = std::max<std::size_t>(4, choices.size() - 1);
  std::vector<Choice> slots;
  for (const Choice choice : choices)
    slots.insert(slots.end(), choice == selection.fastest ? repeats : 1, choice);
  // Room for one more round covers the time between samples.
  const Seconds sample_time =
      std::clamp(time.most / static_cast<double>((least_rounds + 1) * slots.size()),
                 shortest_sample_time, usual_sample_time);

  PlacedRounds rounds(sampler, slots, [=](Choice) { return sample_time; });
  const auto has_settled = [&] {
    return estimates_of(slots, rounds.samples()).at(selection.fastest).settled();
  };
  Seconds span{};
  Seconds longest_round{};
  do {
    const Seconds round_start = sampler.now();
    rounds.add_round();
    longest_round = std::max(longest_round, sampler.now() - round_start);
    span = sampler.now() - start;
  } while (span + longest_round <= time.most && (span < time.least || !has_settled()));
  rounds.make_up_for_moves(fewest_samples);

  Measurement result{estimates_of(slots, rounds.samples()), span, rounds.provenance()};
  for (const auto& [placement, samples] : rounds.others()) {
    const Estimates there = estimates_of(slots, samples);
    result.elsewhere.emplace_back(placement, there.at(highest(there)));
  }
  return result;
}

Selection corrected(Selection selection, const Measurement& measured) {
  return with_knee(with_fastest(std::move(selection), measured), measured,
                   [](const Estimate& shape, const Estimate& top) {
                     return shape.rate >= top.rate * saturation_share;
                   });
}

Selection reviewed(Selection selection, const Measurement& measured) {
  return with_knee(with_fastest(std::move(selection), measured), measured,
                   [](const Estimate& shape, const Estimate& top) {
                     return clearly_above(shape, saturation_share, top);
                   });
}

void pool_ties(Estimates& estimates, Choice fastest) {
  std::vector<Estimate*> rivals;
  for (auto& [choice, estimate] : estimates) {
    if (choice != fastest) rivals.push_back(&estimate);
  }
  std::ranges::sort(rivals, std::greater{}, &Estimate::rate);
  Estimate& top = estimates.at(fastest);
  std::size_t samples = top.samples;
  auto tied_end = rivals.begin();
  for (; tied_end != rivals.end() && (*tied_end)->rate > top.rate; ++tied_end) {
    const Estimate& rival = **tied_end;
    samples += rival.samples;
    top.rate = std::lerp(top.rate, rival.rate,
                         static_cast<double>(rival.samples) / static_cast<double>(samples));
  }
  for (Estimate* const tied : std::span(rivals.begin(), tied_end)) tied->rate = top.rate;
}

}  // namespace cubeprobe
