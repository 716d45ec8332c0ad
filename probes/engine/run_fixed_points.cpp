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

}  // namespace

Outcome run_fixed_points(const Plan& plan, const Step& step, const PointSet& point_set,
                         const Calibration& cached, const Instruments& instruments) {
  Outcome outcome{unmeasured(step)};
  // To the sampler, each point is a variant.
  std::vector<Candidate> candidates;
  const auto enlist = [&](std::span<const FixedPoint> points) {
    std::vector<Choice> choices;
    for (const FixedPoint& point : points) {
      choices.push_back({point.workers, candidates.size()});
      candidates.push_back(point.candidate);
    }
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
                  instruments.clock, instruments.after_each_sample, instruments.most);
  DisturbanceMonitor monitor(sampler, instruments, plan, step);
  const Seconds start = sampler.now();
  RoundLimits limits{step.allowance.measure.most};
  if (!plan.request.budget) limits.most_while_few = 3 * limits.most;
  if (!plan.request.budget && !plan.machine.limits.quota) limits.most_rounds = Rounds::enough;
  const Rounds rounds =
      measure_in_rounds(sampler, enlist(point_set.points), limits, instruments.seed, more);
  outcome.measure_time = sampler.now() - start;
  monitor.stop();

  const auto rate_of = point_set.undisturbed ? &Rounds::undisturbed_rate : &Rounds::median_rate;
  std::vector<double> rates;
  for (std::size_t at = 0; at < candidates.size(); ++at) rates.push_back((rounds.*rate_of)(at));
  const std::vector<Reading> readings = point_set.read(figures_of(rates));
  for (std::size_t index = 0; index < outcome.results.size(); ++index) {
    const Reading& reading = readings.at(index);
    Result& result = outcome.results[index];
    if (reading.no_figure) {
      set_no_figure(result, *reading.no_figure);
      continue;
    }
    std::ranges::copy(reading.warnings, std::back_inserter(result.warnings));
    const Estimate estimate = rounds.estimate(reading.points);
    const Point point{cpu_ids(cpus_of(plan.machine.topology.cpus, reading.worker_set)),
                      reading.variant, figure_of(result, estimate.rate),
                      plan.gpu ? plan.most_workers : reading.worker_set.size()};
    const Residency pages = reading.pages.value_or(Residency{});
    add_quality(result,
                {.fastest = point,
                 .source = source_of(step, cached, result.id, point),
                 .sampling = {.span = rounds.span},
                 .pages = {pages.huge_page_share, pages.remote_share},
                 .charts = reading.charts},
                estimate, monitor.disturbance_of(result), plan, step);
  }
  return outcome;
}

}  // namespace cubeprobe::probes
