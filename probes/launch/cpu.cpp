#include "probes/launch/cpu.hpp"

#include <algorithm>

#include "lib/base/stats/summary.hpp"
#include "lib/measure/measurement.hpp"
#include "probes/engine/probe.hpp"
#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes::launch {
namespace {

struct Cost {
  const char* name;
  const char* unit;
  LaunchCost what;
  std::size_t least_workers;
};

constexpr std::array costs{
    Cost{"round-trip", "s", LaunchCost::round_trip, 1},
    Cost{"barrier", "s", LaunchCost::barrier, 2},
    Cost{"wake", "s", LaunchCost::wake, 2},
    Cost{"tasks", "task/s", LaunchCost::tasks, 1},
};

// Leaves out the stretches that took over twice as long as the faster ones.
Sample without_stalls(std::span<const Sample> stretches) {
  std::vector<double> rates;
  std::ranges::transform(stretches, std::back_inserter(rates), rate);
  const double least_rate = stats::quantile(rates, 0.75) / 2;
  Sample total;
  for (const Sample& stretch : stretches) {
    if (rate(stretch) < least_rate) continue;
    total.work += stretch.work;
    total.elapsed += stretch.elapsed;
  }
  return total;
}

// A sample made of many short stretches, without the stalled ones. A launch waits for its last
// worker, and on a large machine a daemon holds some CPU half of the time, doubling the mean.
Sample undisturbed_sample(const CpuContext& context, LaunchTimer& timer, Seconds about) {
  constexpr double usual_stretches = 32;
  constexpr std::size_t least_stretches = 8;
  constexpr double longest_overrun = 4;
  timer.time({});  // Wake the workers.
  const Seconds start = context.now();
  std::vector<Sample> stretches;
  do {
    stretches.push_back(timer.time(about / usual_stretches));
  } while (context.now() - start <
           about * (stretches.size() < least_stretches ? longest_overrun : 1));
  timer.verify();
  // Give all samples the same duration, or one that stalled throughout would outweigh many.
  const Seconds weight = std::max(about, shortest_sample_time);
  return {rate(without_stalls(stretches)) * weight.count(), weight};
}

Benchmark open_cost(CpuContext& context, LaunchCost cost, SchedulerKind scheduler) {
  const std::shared_ptr<LaunchTimer> timer = context.launch_timer(cost, scheduler);
  Candidate only{
      [&context, timer](Seconds about) { return undisturbed_sample(context, *timer, about); },
      [timer] { timer->verify(); }};
  return {{{std::string(name_of(scheduler)), {0}}},
          [only = std::move(only)](Choice) { return only; }};
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const Cost& cost : costs) {
    for (std::size_t kind = 0; kind < scheduler_names.size(); ++kind) {
      const auto scheduler = static_cast<SchedulerKind>(kind);
      const std::string column(name_of(scheduler));
      const auto open = [what = cost.what, scheduler](CpuContext& context) {
        return open_cost(context, what, scheduler);
      };
      cases.push_back({.result = {.name = fmt::format("{}-{}", cost.name, column),
                                  .description = {.kind = ResultKind::launch,
                                                  .row = cost.name,
                                                  .column = column},
                                  .core_bound = true,
                                  .version = launch_version},
                       .unit = cost.unit,
                       .workers = FirstWorkers{scope.workers},
                       .method = Search{on_cpu(open), Search::Variants::one, Pace::moderate},
                       .effort = 0.5});
      if (scope.workers < cost.least_workers) cases.back().skip("it needs two workers");
    }
  }
  return cases;
}

}  // namespace cubeprobe::probes::launch
