#include "probes/soak/record.hpp"

#include "lib/base/stats/summary.hpp"
#include "lib/report/wording.hpp"
#include "probes/engine/layout.hpp"

namespace cubeprobe::probes::soak {
namespace {

// A few disturbed rounds, as from a nightly job, don't move the medians that a decline is judged
// by.
void add_disturbance(Result& result, const Phase& phase) {
  if (result.figures() == nullptr || 10 * phase.disturbed_rounds <= phase.rounds) return;
  result.figures()->doubts.add(phase.disturbance.doubts);
  result.figures()->load = phase.disturbance.load;
  result.warnings = phase.disturbance.warnings;
}

Result memory_result(const Record& record, const SoakPlan& plan) {
  Result result =
      result_over_time({"cpu", "soak", "memory"}, {"bandwidth", "B/s"}, ResultKind::memory,
                       record.memory.rates, cpu_ids(plan.cpus()), "check+write");
  result.footprint_bytes = record.footprint;
  result.exceeds_cache = record.footprint >= cache_multiple * cache_bytes(plan.cpus());
  result.description.legend =
      fmt::format("Every word of {} was checked and rewritten {:.0f} times or more.",
                  format_size(record.footprint), std::floor(record.passes));
  if (record.passes < 2) result.description.legend.clear();
  add_disturbance(result, record.memory);
  if (Figures* const figures = result.figures()) {
    figures->pages.huge = record.pages.huge_page_share;
    figures->pages.remote = record.pages.remote_share;
    if (result.exceeds_cache) figures->bus_rate = plan.bus_rate;
  }
  if (record.footprint + mib < plan.footprint()) {
    result.warnings.push_back(fmt::format("There was time to fill only {} of {}; raise --duration.",
                                          format_size(record.footprint),
                                          format_size(plan.footprint())));
  }
  if (record.passes < 2) {
    result.warnings.emplace_back(
        "There was no time to check every bit as both 0 and 1; raise --duration.");
  }
  return result;
}

}  // namespace

Result result_over_time(const ResultId& id, const Axis& y, ResultKind kind,
                        const Timeline& timeline, std::vector<CpuId> cpus, std::string variant) {
  const std::string name = id.name;
  Result result{.id = id,
                .unit = y.unit,
                .description = with_defaults({.kind = kind, .title = name, .headline = true}, id)};
  if (timeline.empty()) {
    result.outcome = NoFigure{Cause::withheld, "the soak ended before it had a figure"};
    return result;
  }
  const Series series{name, time_axis(), y, timeline.points()};
  std::vector<double> values;
  for (const Series::Point& point : series.points) values.push_back(point.y);
  Point point{std::move(cpus), std::move(variant), timeline.mean()};
  if (point.cpus.empty()) point.workers = gpu_cube_units;
  result.outcome =
      Figures{.fastest = point,
              .sampling = {values.size(), Seconds(series.points.back().x),
                           stats::quantile(values, 0.95), stats::relative_spread(values)},
              .charts = {.series = series}};
  return result;
}

void fail(Result& result, Cause cause, const std::string& reason) {
  result.outcome = NoFigure{cause, reason};
  result.warnings.clear();
}

std::vector<Result> results_of(const Record& record, const SoakPlan& plan) {
  Result memory = memory_result(record, plan);
  Result compute =
      result_over_time({"cpu", "soak", "compute"}, {"rate", "FLOP/s"}, ResultKind::compute,
                       record.compute.rates, cpu_ids(plan.cpus()), record.compute_variant);
  compute.core_bound = true;
  add_disturbance(compute, record.compute);
  compute.description.subject = Subject::core_rates;
  if (Figures* const figures = compute.figures()) figures->cores = record.cores.figures();
  if (const auto& wrong = record.memory.wrong_result)
    fail(memory, Cause::wrong_result, "wrong result: " + *wrong);
  if (const auto& wrong = record.compute.wrong_result)
    fail(compute, Cause::wrong_result, "wrong result: " + *wrong);

  Result temperature =
      result_over_time({"cpu", "soak", "temperature"}, {"temperature", "°C"}, ResultKind::sensor,
                       record.temperature, cpu_ids(plan.cpus()));
  temperature.higher_is_better = false;
  if (record.temperature.empty() && record.compute.rounds > 0)
    temperature.outcome = NoFigure{Cause::withheld, "the kernel offers no sensor for the CPU"};
  std::vector results{memory, compute,
                      result_over_time({"cpu", "soak", "clock"}, {"clock", "Hz"},
                                       ResultKind::sensor, record.clock, cpu_ids(plan.cpus())),
                      temperature};
  if (const auto& reason = record.lost_workers) {
    results.push_back(result_over_time({"cpu", "soak", "workers"}, {}, ResultKind::other, {},
                                       cpu_ids(plan.cpus())));
    fail(results.back(), Cause::refused, *reason);
  }
  return results;
}

}  // namespace cubeprobe::probes::soak
