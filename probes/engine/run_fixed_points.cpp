#include "probes/engine/run_fixed_points.hpp"

#include <algorithm>

#include "lib/measure/rounds.hpp"

namespace cubeprobe::probes {
namespace {

Source source_of(const Step& step, const Calibration& cached, const ResultId& id,
                 const Point& point) {
  if (step.forced) return Source::forced;
  const auto entry = cached.find(id);
  const bool known = entry != cached.end() && entry->second.fastest.variant == point.variant &&
                     entry->second.fastest.workers == point.workers;
  return known ? Source::cache : Source::search;
}

// Gives each point of a curve its peak. `best` are the same readings, of the points' best samples.
void add_peaks(std::span<Reading> readings, std::span<const Reading> best) {
  for (std::size_t at = 0; at < readings.size(); ++at) {
    std::optional<Series>& curve = readings[at].charts.series;
    const std::optional<Series>& peaks = best[at].charts.series;
    if (!curve || !peaks) continue;
    for (std::size_t point = 0; point < curve->points.size(); ++point)
      curve->points[point].peak = peaks->points.at(point).y;
  }
}

}  // namespace

Outcome run_fixed_points(const Plan& plan, const Step& step, const PointSet& point_set,
                         const Calibration& cached, const Instruments& instruments) {
  Outcome outcome{unmeasured(step)};
  // To the sampler, each point is a variant.
  std::vector<Candidate> candidates;
  std::vector<Choice> enlisted;
  const auto enlist = [&](std::span<const FixedPoint> points) {
    std::vector<Choice> choices;
    for (const FixedPoint& point : points) {
      choices.push_back({point.workers, candidates.size()});
      candidates.push_back(point.candidate);
    }
    enlisted.insert(enlisted.end(), choices.begin(), choices.end());
    return choices;
  };
  const auto figures_of = [&](std::span<const double> rates) {
    std::vector<double> figures;
    for (const double each : rates) figures.push_back(figure_of(outcome.results.front(), each));
    return figures;
  };
  const MorePoints more = [&](std::span<const double> rates) {
    return point_set.refine ? enlist(point_set.refine(figures_of(rates))) : std::vector<Choice>{};
  };
  Sampler sampler({{}, [&](Choice choice) { return candidates[choice.variant]; }},
                  instruments.clock, instruments.sampling);
  const Seconds start = sampler.now();
  RoundLimits limits{step.allowance.measure.most};
  if (!plan.request.budget) limits.most_while_few = 3 * limits.most;
  if (!plan.request.budget && !plan.machine.limits.quota) limits.most_rounds = Rounds::enough;
  enlist(point_set.points);
  Rounds rounds;
  const DisturbanceMonitor monitor = run_until_quiet(
      sampler, instruments, plan, step, outcome.results.front(),
      [&] { rounds = measure_in_rounds(sampler, enlisted, limits, instruments.seed, more); });
  outcome.measure_time = sampler.now() - start;
  outcome.spare_time_used = sampler.charged_time();

  const auto rate_of = point_set.is_bound ? &Rounds::undisturbed_rate : &Rounds::median_rate;
  std::vector<double> rates;
  for (std::size_t at = 0; at < candidates.size(); ++at) rates.push_back((rounds.*rate_of)(at));
  std::vector<Reading> readings = point_set.read(figures_of(rates));
  if (point_set.is_bound) add_peaks(readings, point_set.read(figures_of(rounds.best_rates)));
  for (std::size_t index = 0; index < outcome.results.size(); ++index) {
    const Reading& reading = readings.at(index);
    Result& result = outcome.results[index];
    if (reading.no_figure) {
      set_no_figure(result, *reading.no_figure);
      continue;
    }
    std::ranges::copy(reading.warnings, std::back_inserter(result.warnings));
    const Estimate estimate = rounds.estimate(reading.points, rate_of);
    const Point point{cpu_ids(cpus_of(plan.machine.topology.cpus, reading.worker_set)),
                      reading.variant, figure_of(result, estimate.rate),
                      plan.gpu ? plan.most_workers : reading.worker_set.size()};
    const Residency pages = reading.pages.value_or(Residency{});
    Figures figures{.fastest = point,
                    .source = source_of(step, cached, result.id, point),
                    .sampling = {.span = rounds.span},
                    .pages = {pages.huge_page_share, pages.remote_share},
                    .charts = reading.charts};
    std::vector<std::pair<HostPlacement, Estimate>> elsewhere;
    for (const auto& [placement, samples] : rounds.elsewhere)
      elsewhere.emplace_back(placement, Rounds{samples}.estimate(reading.points, rate_of));
    add_placements(result, figures, rounds.provenance, elsewhere);
    add_quality(result, std::move(figures), estimate, monitor.disturbance_of(result), plan, step);
  }
  return outcome;
}

}  // namespace cubeprobe::probes
