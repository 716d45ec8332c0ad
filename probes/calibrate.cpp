#include "probes/calibrate.hpp"

#include <algorithm>

#include "lib/core/error.hpp"
#include "lib/measure/disturbance.hpp"

namespace cubeprobe {
namespace {

// Nothing if it names a variant that this build lacks, or more workers than the plan has.
std::optional<Selection> recall(const CacheEntry& entry, const Plan& plan,
                                std::span<const Variant> variants) {
  bool valid = true;
  const auto choice = [&](const CachedPoint& point) {
    const auto variant = std::ranges::find(variants, point.variant, &Variant::name);
    valid = valid && variant != variants.end() && point.workers <= plan.most_workers;
    return Choice{point.workers, static_cast<std::size_t>(variant - variants.begin())};
  };
  Selection selection{choice(entry.fastest), choice(entry.saturating)};
  if (entry.ordinary_stores) selection.ordinary = choice(*entry.ordinary_stores);
  for (const CachedPoint& shape : entry.shapes) selection.shapes.push_back(choice(shape));
  return valid && !entry.shapes.empty() ? std::optional(selection) : std::nullopt;
}

Figures to_figures(const Selection& selection, const Measurement& measured, const Machine& machine,
                   std::span<const Variant> variants, bool is_rate) {
  const auto figure = [&](double rate) { return is_rate ? rate : 1 / rate; };
  const auto point = [&](Choice choice) {
    return Point{cpu_ids(first_cpus(machine, choice.workers)), variants[choice.variant].name,
                 figure(measured.estimates.at(choice).rate)};
  };
  // A machine's speed wanders over tens of milliseconds.
  constexpr Seconds least_span = std::chrono::milliseconds(100);
  const Estimate& fastest = measured.estimates.at(selection.fastest);
  Figures figures{.fastest = point(selection.fastest),
                  .peak = figure(fastest.peak),
                  .spread = fastest.spread,
                  .saturating = point(selection.saturating),
                  .saturation_reached = selection.saturation_reached(),
                  .samples = fastest.samples,
                  .span = measured.span,
                  .settled = fastest.settled(),
                  .brief = measured.span < least_span};
  if (selection.ordinary) figures.ordinary_stores = point(*selection.ordinary);
  std::vector<Choice> shapes = selection.shapes;
  for (const Choice chosen : {selection.fastest, selection.saturating}) {
    if (std::ranges::count(shapes, chosen) == 0) shapes.push_back(chosen);
  }
  std::ranges::transform(shapes, std::back_inserter(figures.shapes), point);
  return figures;
}

void add_doubts(std::vector<std::string>& warnings, const Figures& figures,
                std::optional<double> error, const Limits& limits) {
  constexpr double noisy_error = 0.05;
  constexpr double clear_lead = 1.15;
  if (!error || figures.brief) {
    warnings.emplace_back("The budget allowed only a brief measurement; raise --budget.");
  } else if (*error > noisy_error) {
    warnings.emplace_back(
        "The rate kept changing, and is uncertain by more than 5%; a larger --budget may help.");
  }
  if (limits.quota && figures.span < limits.quota->period * quota_periods_to_span) {
    warnings.emplace_back(
        "The measurement was shorter than ten periods of the CPU quota, and may have missed its "
        "throttling; raise --budget.");
  }
  double best = std::ranges::max(figures.shapes, {}, &Point::value).value;
  if (figures.ordinary_stores) best = std::max(best, figures.ordinary_stores->value);
  if (best > figures.fastest.value * clear_lead) {
    warnings.push_back(
        fmt::format("Another configuration now measures clearly faster than the chosen one; {}.",
                    figures.source == Source::cache ? "--refresh searches again"
                                                    : "a larger --budget may help"));
  }
}

}  // namespace

Result unmeasured(const Step& step) {
  return {.id = step.id,
          .status = step.what.skip_reason ? Status::skipped : Status::ok,
          .reason = step.what.skip_reason,
          .unit = step.what.unit,
          .footprint_bytes = step.what.layout.footprint(),
          .exceeds_cache = step.what.layout.exceeds_cache(),
          .warnings = step.warnings};
}

Calibrated calibrate(const Plan& plan, const Step& step, Subject subject,
                     const std::optional<CacheEntry>& cached, Seconds search_time,
                     const Instruments& instruments) {
  Calibrated outcome{unmeasured(step)};
  Result& result = outcome.result;
  Sampler sampler(std::move(subject), instruments.clock, instruments.after_each_sample);
  const auto recalled = cached ? recall(*cached, plan, sampler.variants()) : std::nullopt;
  const Activity before = instruments.activity();
  const Seconds start = sampler.now();
  try {
    const SearchOutcome found =
        recalled ? SearchOutcome{*recalled, true}
                 : search(sampler, step.space, start + search_time, instruments.seed);
    if (!recalled) outcome.search_time = sampler.now() - start;
    const Measurement measured = measure(sampler, found.selection, step.allowance.measure);
    outcome.measure_time = measured.span;
    const Disturbance disturbance = judge_disturbance(instruments.activity() - before,
                                                      sampler.cpu_share(), plan.machine.topology);

    const Selection selection =
        recalled ? reviewed(*recalled, measured) : corrected(found.selection, measured);
    Figures& figures = result.figures.emplace(to_figures(
        selection, measured, plan.machine, sampler.variants(), result.higher_is_better()));
    figures.source = step.what.forced ? Source::forced : Source::search;
    if (recalled) figures.source = Source::cache;
    figures.busy = disturbance.busy;
    figures.throttled = disturbance.throttled;
    figures.provisional = !recalled && (!found.complete || disturbance.busy || figures.brief);
    std::ranges::copy(disturbance.warnings, std::back_inserter(result.warnings));
    if (!found.complete) {
      result.warnings.emplace_back(
          "The budget ended before the search had ranked its candidates; raise --budget.");
    }
    add_doubts(result.warnings, figures, measured.estimates.at(selection.fastest).error(),
               plan.machine.limits);
  } catch (const WrongResult& error) {
    result.status = Status::failed;
    result.reason = fmt::format("wrong result: {}", error.what());
    outcome.measure_time = sampler.now() - start - outcome.search_time;
  }
  return outcome;
}

}  // namespace cubeprobe
