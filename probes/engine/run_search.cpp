#include "probes/engine/run_search.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "lib/measure/plain_loop.hpp"

namespace cubeprobe::probes {
namespace {

// The cached selection, unless it names an unknown variant or a worker count the step can't use.
std::optional<Selection> recall(const CacheEntry& entry, const Plan& plan, const Step& step,
                                std::span<const Variant> variants) {
  const auto* const fixed = std::get_if<FirstWorkers>(&step.what.workers);
  bool valid = fixed == nullptr || fixed->count == entry.fastest.workers;
  const auto choice = [&](const CachedPoint& point) {
    const auto variant = std::ranges::find(variants, point.variant, &Variant::name);
    valid = valid && variant != variants.end() && point.workers >= 1 &&
            point.workers <= plan.most_workers;
    return Choice{point.workers, static_cast<std::size_t>(variant - variants.begin())};
  };
  Selection selection{choice(entry.fastest), choice(entry.saturating)};
  if (entry.ordinary_stores) selection.ordinary = choice(*entry.ordinary_stores);
  if (entry.plain_loop && !step.forced) selection.plain = choice(*entry.plain_loop);
  for (const CachedPoint& shape : entry.shapes) selection.shapes.push_back(choice(shape));
  return valid && !entry.shapes.empty() ? std::optional(selection) : std::nullopt;
}

Choice find_plain_loop(Sampler& sampler, std::size_t variant, const Step& step,
                       const Selection& tuned, std::size_t cores, Seconds most,
                       std::uint32_t seed) {
  // A plain loop is no faster than the tuned one, though its stores may saturate memory sooner.
  std::vector<std::size_t> counts = step.space.even_counts;
  std::erase_if(counts, [&](std::size_t count) { return 2 * count < tuned.saturating.workers; });
  // With no knee, use every core: too many workers cost a program less than too few.
  return {plain_loop_knee(sampler, variant, counts, most, seed).value_or(cores), variant};
}

Figures to_figures(const Selection& selection, const Measurement& measured, std::size_t cores,
                   const std::function<Point(Choice)>& point) {
  Scaling scaling{.saturating = point(selection.saturating),
                  .saturation_reached = selection.saturation_reached(cores)};
  if (selection.ordinary) scaling.ordinary_stores = point(*selection.ordinary);
  if (selection.plain) scaling.plain_loop = point(*selection.plain);
  std::vector<Choice> shapes = selection.shapes;
  for (const Choice chosen : {selection.fastest, selection.saturating}) {
    if (std::ranges::count(shapes, chosen) == 0) shapes.push_back(chosen);
  }
  std::ranges::transform(shapes, std::back_inserter(scaling.shapes), point);
  return {.fastest = point(selection.fastest),
          .sampling = {.span = measured.span},
          .scaling = std::move(scaling)};
}

}  // namespace

Outcome run_search(const Plan& plan, const Step& step, Benchmark benchmark,
                   const std::optional<CacheEntry>& cached, Seconds search_time,
                   const Instruments& instruments) {
  Outcome outcome{unmeasured(step)};
  Result& result = outcome.results.front();
  const bool wants_plain = benchmark.plain_variant && !step.forced;
  const std::size_t plain_variant = benchmark.plain_variant.value_or(0);
  const Seconds plain_time = wants_plain ? search_time * plain_loop_share : Seconds{};
  const std::size_t cores =
      plan.gpu ? step.most_workers()
               : group_by(plan.workers(step, step.most_workers()), &Cpu::core).size();
  Sampler sampler(std::move(benchmark), instruments.clock, instruments.after_each_sample,
                  instruments.most);
  const auto recalled = cached ? recall(*cached, plan, step, sampler.variants()) : std::nullopt;
  DisturbanceMonitor overall(sampler, instruments, plan, step);
  const Seconds start = sampler.now();
  SearchOutcome found =
      recalled ? SearchOutcome{*recalled, true}
               : search(sampler, step.space, start + search_time - plain_time, instruments.seed);
  const bool lacks_plain = wants_plain && !found.selection.plain;
  if (lacks_plain) {
    found.selection.plain = find_plain_loop(
        sampler, plain_variant, step, found.selection, cores,
        std::max(plain_time, std::min(start + search_time - sampler.now(), 2 * plain_time)),
        instruments.seed);
  }
  if (!recalled || lacks_plain) outcome.search_time = sampler.now() - start;
  DisturbanceMonitor while_measuring(sampler, instruments, plan, step);
  Measurement measured = measure_selection(sampler, found.selection, step.allowance.measure);
  outcome.measure_time = measured.span;
  const Selection selection =
      recalled ? reviewed(found.selection, measured) : corrected(found.selection, measured);
  if (const auto ordinary = selection.ordinary;
      ordinary && !measured.estimates.contains(*ordinary)) {
    const Seconds share = step.allowance.measure.most / 8;
    Measurement late = measure_selection(sampler, {*ordinary, *ordinary}, {share, share});
    measured.estimates.merge(late.estimates);
    outcome.measure_time += late.span;
  }
  if (sampler.retaken() > 0) {
    spdlog::debug("{}: samples that were stopped, and taken again: {}", step.id.text(),
                  sampler.retaken());
  }
  overall.stop();
  while_measuring.stop();
  // Judge a busy measurement alone, or a quiet search would dilute the disturbance.
  const Disturbance late = while_measuring.disturbance_of(result);
  const Disturbance disturbance = late.busy() ? late : overall.disturbance_of(result);

  Figures figures = to_figures(selection, measured, cores, [&](Choice choice) {
    return Point{plan.cpus(step, choice.workers), sampler.variants()[choice.variant].name,
                 figure_of(result, measured.estimates.at(choice).rate), choice.workers};
  });
  figures.source = recalled ? Source::cache : Source::search;
  if (step.forced) figures.source = Source::forced;
  const bool had_a_choice = sampler.variants().size() > 1 || step.space.shapes.size() > 1;
  figures.provisional = !found.complete && had_a_choice;
  if (figures.provisional) {
    result.warnings.emplace_back(
        "The budget ended before the search had ranked its candidates; raise --budget.");
  }
  add_quality(result, std::move(figures), measured.estimates.at(selection.fastest), disturbance,
              plan, step);
  return outcome;
}

}  // namespace cubeprobe::probes
