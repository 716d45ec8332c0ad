#include "probes/engine/run_search.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "lib/measure/plain_loop.hpp"
#include "lib/report/trust.hpp"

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
  if (counts.empty()) return {tuned.fastest.workers, variant};
  if (sampler.is_in_guest() && cores <= most_cores_on_one_link) return {cores, variant};
  // With no knee, use every core: too many workers cost a program less than too few.
  return {plain_loop_knee(sampler, variant, counts, most, seed).value_or(cores), variant};
}

// The fastest of the measured choices whose stores are ordinary.
Choice best_ordinary(Choice ordinary, const Estimates& estimates,
                     std::span<const Variant> variants) {
  for (const auto& [choice, estimate] : estimates) {
    if (variants[choice.variant].ordinary_stores && estimate.rate > estimates.at(ordinary).rate)
      ordinary = choice;
  }
  return ordinary;
}

struct Found {
  SearchOutcome outcome;
  std::optional<Disturbance> disturbance;  // Set if anything was searched.
};

// Searches for what the cache doesn't have: the selection, and the workers of a plain loop.
Found find_selection(Sampler& sampler, std::optional<Selection> recalled,
                     std::optional<std::size_t> plain_variant, std::size_t cores,
                     Seconds search_time, const Instruments& instruments, const Plan& plan,
                     const Step& step) {
  if (recalled && (recalled->plain || !plain_variant)) return {{*recalled, true}};
  const bool searches_plain = plain_variant && step.space.even_counts.size() > 1;
  const Seconds plain_time = searches_plain ? search_time * plain_loop_share : Seconds{};
  SearchOutcome found;
  const auto run = [&] {
    const Seconds end = sampler.now() + search_time;
    found = recalled ? SearchOutcome{*recalled, true}
                     : search(sampler, step.space, end - plain_time, instruments.seed);
    if (!plain_variant) return;
    found.selection.plain = find_plain_loop(
        sampler, *plain_variant, step, found.selection, cores,
        std::clamp(end - sampler.now(), plain_time, 2 * plain_time), instruments.seed);
  };
  const Result result = unmeasured(step).front();
  const DisturbanceMonitor monitor = run_until_quiet(sampler, instruments, plan, step, result, run);
  return {found, monitor.disturbance_of(result)};
}

Figures to_figures(const Selection& selection, const Measurement& measured, std::size_t cores,
                   const std::function<Point(Choice)>& point) {
  // A cached knee moves only on clear evidence, but a rate that measures level is not still rising.
  const bool is_level = selection.saturation_reached(cores) ||
                        corrected(selection, measured).saturation_reached(cores);
  Scaling scaling{.saturating = point(selection.saturating), .saturation_reached = is_level};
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

// How far a measurement may change the selection that it was given.
enum class Revision {
  none,      // A gate compares runs of one configuration, even if another is faster.
  cautious,  // It came from the cache.
  free,
};

struct MeasuredSelection {
  Selection selection;
  Measurement measurement;
};

MeasuredSelection measure_and_revise(Sampler& sampler, Selection selection, Revision revision,
                                     MeasureTime time) {
  Measurement measured = measure_selection(sampler, selection, time);
  if (revision != Revision::none) {
    const auto revised = revision == Revision::cautious ? reviewed : corrected;
    const Choice was_fastest = selection.fastest;
    selection = revised(selection, measured);
    // A new fastest had only a small share of the samples, and ordinary stores must be set against
    // it on as many workers.
    const bool has_too_few = measured.estimates.at(selection.fastest).samples < fewest_samples;
    const bool lacks_ordinary =
        selection.ordinary && selection.fastest.workers != was_fastest.workers;
    if (selection.fastest != was_fastest && (has_too_few || lacks_ordinary) &&
        sampler.charge_to_spare(measured.span)) {
      if (selection.ordinary) selection.ordinary->workers = selection.fastest.workers;
      measured = measure_selection(sampler, selection, time);
      selection = revised(selection, measured);
    }
    pool_ties(measured.estimates, selection.fastest);
  }
  if (selection.ordinary)
    selection.ordinary = best_ordinary(*selection.ordinary, measured.estimates, sampler.variants());
  return {std::move(selection), std::move(measured)};
}

}  // namespace

Outcome run_search(const Plan& plan, const Step& step, Benchmark benchmark,
                   const std::optional<CacheEntry>& cached, Seconds search_time,
                   const Instruments& instruments) {
  Outcome outcome{unmeasured(step)};
  Result& result = outcome.results.front();
  const auto plain_variant = step.forced ? std::nullopt : benchmark.plain_variant;
  const std::size_t cores =
      plan.gpu ? step.most_workers()
               : group_by(plan.workers(step, step.most_workers()), &Cpu::core).size();
  Sampler sampler(std::move(benchmark), instruments.clock, instruments.sampling);
  const auto recalled = cached ? recall(*cached, plan, step, sampler.variants()) : std::nullopt;
  const Seconds start = sampler.now();
  const Found searched =
      find_selection(sampler, recalled, plain_variant, cores, search_time, instruments, plan, step);
  const SearchOutcome& found = searched.outcome;
  const std::optional<Disturbance>& of_search = searched.disturbance;
  if (of_search) outcome.search_time = sampler.now() - start;

  Revision revision = Revision::free;
  if (recalled) revision = plan.repeats ? Revision::none : Revision::cautious;
  MeasuredSelection last;
  const DisturbanceMonitor monitor = run_until_quiet(sampler, instruments, plan, step, result, [&] {
    last = measure_and_revise(sampler, with_rise(found.selection, step.space), revision,
                              step.allowance.measure);
  });
  const Selection& selection = last.selection;
  const Measurement& measured = last.measurement;
  outcome.measure_time = measured.span;
  outcome.spare_time_used = sampler.charged_time();
  if (sampler.retaken() > 0) {
    spdlog::debug("{}: samples that were stopped, and taken again: {}", step.id.text(),
                  sampler.retaken());
  }
  // A disturbed search may have chosen a slow configuration, which lowers the figure too.
  Disturbance disturbance = monitor.disturbance_of(result);
  if (disturbance.doubts.empty() && of_search && !of_search->doubts.empty())
    disturbance = *of_search;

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
  // In a guest the fastest changes with the placement, and another search would not end that.
  if (figures.source == Source::cache && selection.fastest != found.selection.fastest &&
      !sampler.is_in_guest()) {
    result.warnings.emplace_back(
        "Another configuration is now clearly faster than the cached one; --refresh searches "
        "again.");
  }
  add_placements(result, figures, measured.provenance, measured.elsewhere);
  add_quality(result, std::move(figures), measured.estimates.at(selection.fastest), disturbance,
              plan, step);
  return outcome;
}

}  // namespace cubeprobe::probes
