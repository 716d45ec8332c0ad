#include "probes/engine/outcome.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "lib/report/trust.hpp"

namespace cubeprobe::probes {
namespace {

void warn_of_quality(std::vector<std::string>& warnings, const Figures& figures,
                     std::optional<double> error, const Limits& limits) {
  constexpr double noisy_error = 0.05;

  if (figures.doubts.has(Doubt::brief)) {
    warnings.emplace_back(
        "There was time for only a brief measurement; raise --budget or --time-limit.");
  } else if (!error || figures.sampling.span < least_kept_span) {
    warnings.emplace_back("The budget allowed too short a measurement to cache; raise --budget.");
  } else if (*error > noisy_error && !figures.doubts.has(Doubt::busy)) {
    warnings.emplace_back(
        "The figure kept changing, and is uncertain by more than 5%; a larger --budget may help.");
  }
  if (limits.quota && figures.sampling.span < limits.quota->period * quota_periods_to_span) {
    warnings.emplace_back(
        "The measurement was shorter than ten periods of the CPU quota, and may have missed its "
        "throttling; raise --budget.");
  }
}

}  // namespace

DisturbanceMonitor::DisturbanceMonitor(const Sampler& sampler, const Instruments& instruments,
                                       const Plan& plan, const Step& step)
    : sampler_(sampler),
      instruments_(instruments),
      exposure_{plan.machine.topology.installed_cpus,
                plan.gpu ? plan.machine.topology.cpus.size() : step.most_workers()},
      start_(activity()),
      worker_time_(sampler.worker_time()) {}

Activity DisturbanceMonitor::activity() const {
  Activity now = instruments_.activity();
  now.wall -= sampler_.stopped_time();
  return now;
}

void DisturbanceMonitor::stop() {
  during_ = activity() - start_;
  cpu_share_ = sampler_.worker_time().cpu_share_since(worker_time_);
}

Disturbance DisturbanceMonitor::disturbance_of(const Result& result) const {
  return judge_disturbance(during_, cpu_share_,
                           {exposure_.installed_cpus, exposure_.workers, result.core_bound});
}

DisturbanceMonitor run_until_quiet(Sampler& sampler, const Instruments& instruments,
                                   const Plan& plan, const Step& step, const Result& result,
                                   const std::function<void()>& phase) {
  while (true) {
    DisturbanceMonitor monitor(sampler, instruments, plan, step);
    const Seconds start = sampler.now();
    phase();
    monitor.stop();
    if (!monitor.disturbance_of(result).busy() || !sampler.charge_to_spare(sampler.now() - start))
      return monitor;
    spdlog::debug("{}: other work disturbed it, so it is measured again", step.id.text());
  }
}

std::vector<Result> unmeasured(const Step& step) {
  const Case& what = step.what;
  const NoFigure* const skipped = what.skipped();
  const auto result_of = [&](const ResultSpec& spec, const std::string& unit) {
    const ResultId id{step.id.device, step.id.probe, spec.name};
    return Result{.id = id,
                  .unit = unit,
                  .higher_is_better = unit != "s" && unit != "°C",
                  .version = spec.version,
                  .description = with_defaults(spec.description, id),
                  .core_bound = spec.core_bound,
                  .footprint_bytes = spec.working_set.value_or(what.layout.footprint()),
                  .exceeds_cache = !spec.working_set && what.layout.exceeds_cache(),
                  .outcome = skipped == nullptr ? NoFigure{} : *skipped};
  };
  std::vector<Result> results{result_of(what.result, what.unit)};
  if (skipped == nullptr) {
    results.front().warnings = step.warnings;
    std::ranges::copy(what.warnings, std::back_inserter(results.front().warnings));
  }
  for (const ExtraResult& extra : what.extras) {
    results.push_back(result_of(extra.spec, extra.unit.empty() ? what.unit : extra.unit));
    if (!extra.spec.working_set) results.back().warnings = results.front().warnings;
  }
  return results;
}

std::vector<Result> without_figures(const Step& step, const NoFigure& why) {
  std::vector<Result> results = unmeasured(step);
  for (Result& result : results) set_no_figure(result, why);
  return results;
}

void set_no_figure(Result& result, const NoFigure& why) {
  result.outcome = why;
  result.warnings.clear();
}

NoFigure no_figure_for(const Error& error, const Plan& plan) {
  if (error.code() == ExitCode::hardware_fault)
    return {Cause::wrong_result, std::string("wrong result: ") + error.what()};
  if (dynamic_cast<const Withheld*>(&error) != nullptr) return {Cause::withheld, error.what()};
  // On the CPU an error means that the system refused something. A GPU's may be a hardware fault.
  const bool refused = !plan.gpu || dynamic_cast<const Refused*>(&error) != nullptr;
  return {refused ? Cause::refused : Cause::device_error, error.what()};
}

double figure_of(const Result& result, double rate) {
  return result.higher_is_better ? rate : 1 / rate;
}

void mark_provisional(Figures& figures) {
  if (figures.source != Source::cache) figures.provisional = true;
}

void add_disturbance(Result& result, Figures& figures, const Disturbance& disturbance) {
  figures.load = disturbance.load;
  figures.doubts.add(disturbance.doubts);
  std::ranges::copy(disturbance.warnings, std::back_inserter(result.warnings));
}

void set_against_bus(Result& result, Figures& figures, const Plan& plan, const Case& what) {
  if (!plan.memory_spec) return;
  const MemorySpec& spec = *plan.memory_spec;
  // One node or one cluster has only a part of the bus, whose rate is unknown.
  if (result.unit != "B/s" || !result.exceeds_cache || what.identifies_hardware()) return;
  // Only the last point of a curve through the caches is a rate of memory.
  const bool hot = result.description.kind == ResultKind::cache;
  double most = 0;
  if (!hot) {
    figures.bus_rate = spec.rate;
    most = std::ranges::max(figures.shapes(), {}, &Point::value).value;
  }
  if (const auto& curve = figures.charts.series) {
    const auto in_memory = std::span(curve->points).last(hot ? 1 : curve->points.size());
    most = std::max(most, std::ranges::max(in_memory, {}, &Series::Point::y).y);
  }
  figures.above_bus = most > spec.rate;
  if (!figures.above_bus) return;
  result.warnings.push_back(fmt::format(
      "Suspect: a rate is above the {} that {} can carry. Either that isn't all of the memory, or "
      "a cache that the machine doesn't report served part of it.",
      format_rate(spec.rate, "B/s"), spec.name));
}

void add_placements(const Result& result, Figures& figures, const Provenance& provenance,
                    std::span<const std::pair<HostPlacement, Estimate>> elsewhere) {
  // One worker's figure is the same wherever the host puts the others.
  if (std::ranges::max(figures.shapes(), {}, &Point::workers).workers == 1) return;
  figures.host_placement = provenance.placement;
  if (provenance.mixed) figures.doubts.add(Doubt::moved);
  for (const auto& [placement, estimate] : elsewhere) {
    figures.in_other_placements.push_back(
        {placement, figure_of(result, estimate.rate),
         figure_of(result, std::max(estimate.rate, estimate.peak))});
  }
}

void add_quality(Result& result, Figures figures, const Estimate& estimate,
                 const Disturbance& disturbance, const Plan& plan, const Step& step) {
  figures.sampling = {estimate.samples, figures.sampling.span,
                      figure_of(result, std::max(estimate.rate, estimate.peak)), estimate.spread,
                      estimate.settled()};
  add_disturbance(result, figures, disturbance);
  figures.doubts.add(evident_doubts(figures));
  if (!figures.doubts.empty() || figures.sampling.span < least_kept_span) mark_provisional(figures);
  warn_of_quality(result.warnings, figures, estimate.error(), plan.machine.limits);
  set_against_bus(result, figures, plan, step.what);
  result.outcome = std::move(figures);
}

void set_against_read(Result& result, const Figures& read) {
  constexpr double most_share = 1.2;
  if (result.figures() == nullptr) return;
  const std::optional<double> read_rate = read.value_in(result.figures()->host_placement);
  if (!read_rate) return;
  result.figures()->read_ceiling = read_rate;
  if (result.exceeds_cache && result.figures()->value() > *read_rate * most_share) {
    result.warnings.emplace_back(
        "It is far above the read that was measured before it, so the machine's speed changed in "
        "between, and the share of read means little.");
  }
}

}  // namespace cubeprobe::probes
