// A guest whose host moves its vCPUs, and whose neighbours load the memory.
#include <algorithm>
#include <map>

#include <spdlog/spdlog.h>

#include "app/ceiling.hpp"
#include "lib/analysis/gate/check.hpp"
#include "lib/base/timestamp.hpp"
#include "model/machines.hpp"
#include "model/modelled_sweep.hpp"
#include "model/scorecard.hpp"
#include "probes/sweep.hpp"
#include "support/catch.hpp"

namespace cubeprobe::probes {
namespace {

// Runs as `baseline --config quick` and `check` make them, on one clock.
gate::Bench bench_on(ModelContext& context) {
  const DeviceReport device = modelled_device(context.hardware());
  const auto stamped = [&context](Report report) {
    report.host = "model";
    report.created_at = format_timestamp(static_cast<std::time_t>(1e9 + context.now().count()));
    return report;
  };
  const auto measure = [=, &context](const Report* to_repeat, std::optional<Seconds> limit,
                                     std::size_t) {
    Request quick = default_request();
    quick.budget = std::chrono::milliseconds(2500);
    Plan plan = make_plan(device.machine, quick);
    Calibration known;
    if (to_repeat != nullptr) {
      plan_as_repeat(plan, *to_repeat, limit);
      known = configurations_of(*to_repeat, device);
    }
    return stamped(run_plan(plan, context, device, known, [](std::string_view, double) {}));
  };
  return {[=](const Report*) { return stamped({.devices = {device}}); }, measure,
          [&context] { return context.now(); }};
}

std::vector<Report> a_third_faster(std::vector<Report> baseline) {
  for (Report& report : baseline) {
    for (Result& result : report.results) {
      Figures& figures = *result.figures();
      figures.fastest.value *= 4.0 / 3;
      if (!figures.scaling) continue;
      for (Point& shape : figures.scaling->shapes) shape.value *= 4.0 / 3;
    }
  }
  return baseline;
}

TEST_CASE("an unchanged guest passes its checks for half an hour, and a slower one fails them") {
  constexpr std::size_t baselines = 20;
  constexpr std::size_t checks = 15;
  const TrueHardware hardware = guest_that_is_moved();
  std::map<gate::Verdict, std::size_t> unchanged;
  std::size_t caught = 0;
  Seconds longest{};
  for (std::uint32_t seed = 0; seed < baselines; ++seed) {
    ModelContext context(hardware, 2, seed);
    const gate::Bench bench = bench_on(context);
    gate::Bench pausing = bench;
    pausing.measure = [&](const Report* to_repeat, std::optional<Seconds> limit,
                          std::size_t number) {
      context.idle(Seconds(2));
      return bench.measure(to_repeat, limit, number);
    };
    const std::vector<Report> baseline = gate::record_runs(pausing, 10);
    const std::vector<Report> faster = a_third_faster(baseline);
    const auto verdict_against = [&](std::span<const Report> reports) {
      context.idle(Seconds(60));
      const Seconds start = context.now();
      const gate::Verdict verdict =
          gate::check(reports, {}, {.repeats = 2}, bench).judgement.verdict();
      longest = std::max(longest, context.now() - start);
      return verdict;
    };
    for (std::size_t check = 0; check < checks; ++check) {
      ++unchanged[verdict_against(baseline)];
      if (verdict_against(faster) == gate::Verdict::regression) ++caught;
    }
  }
  CHECK(100 * unchanged[gate::Verdict::regression] <= baselines * checks);
  CHECK(10 * unchanged[gate::Verdict::pass] >= 9 * baselines * checks);
  CHECK(10 * caught >= 9 * baselines * checks);
  CHECK(longest < Seconds(5));
}

TEST_CASE("a guest's figures are each of one placement, and its advice is good in both") {
  spdlog::set_level(spdlog::level::err);  // Hides `ceiling`'s warning of no cached launch.
  TrueHardware hardware = guest_that_is_moved();
  hardware.host = SharedHost{Seconds(0.3), Seconds(0.3)};
  TrueHardware spread_out = hardware;
  for (Cpu& cpu : spread_out.reported.topology.cpus) cpu.cluster = cpu.core;
  Scorecard card;
  for (std::uint32_t seed = 0; card.wants(seed); ++seed) {
    ModelledSweep sweep(hardware, default_request(), seed);
    const app::Lookup lookup = sweep.lookup();
    for (const std::string& access : default_request().accesses) {
      CAPTURE(seed, access);
      const Figures figures = sweep.figures("bandwidth/" + access);
      const bool apart = present(figures.host_placement).latency > Seconds(100e-9);
      card.claim_ratio(access, figures.value(),
                       best_rate(apart ? spread_out : hardware, access, beyond_any_cache), 0.95,
                       1.05);
      CHECK(app::answer(lookup, {.access = access}).advice.workers == 2);
      CHECK(app::answer(lookup, {.access = access, .tuned = true}).advice.workers == 2);
      card.claim_ratio("the ceiling of " + access,
                       app::find_ceiling(lookup, {.access = access}, 8 * gib).memory.value,
                       best_rate(spread_out, access, beyond_any_cache), 0.9, 1.15);
    }
  }
  card.check();
}

}  // namespace
}  // namespace cubeprobe::probes
