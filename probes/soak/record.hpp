// What a soak has seen so far, and the results that follow from it.
#pragma once

#include "lib/measure/disturbance.hpp"
#include "probes/soak/plan.hpp"
#include "probes/soak/timeline.hpp"
#include "probes/support/cpu/core_meter.hpp"

namespace cubeprobe::probes::soak {

// One of the two kinds of work that a soak alternates between.
struct Phase {
  Timeline rates;
  std::size_t rounds = 0;
  std::size_t disturbed_rounds = 0;
  Disturbance disturbance;  // That of the latest disturbed round.
  std::optional<std::string> wrong_result;
};

struct Record {
  Phase memory;
  Phase compute;
  Timeline clock;
  Timeline temperature;
  CoreMeter cores;
  std::string compute_variant;
  Bytes footprint = 0;
  double passes = 0;
  Residency pages;
  Seconds elapsed{};
  std::optional<std::string> lost_workers;  // Why the workers could not go on.
};

// A result with the timeline as its series, or a skipped one if that is empty. A GPU has no `cpus`.
Result result_over_time(const ResultId& id, const Axis& y, ResultKind kind,
                        const Timeline& timeline, std::vector<CpuId> cpus,
                        std::string variant = "");
void fail(Result& result, Cause cause, const std::string& reason);

std::vector<Result> results_of(const Record& record, const SoakPlan& plan);

}  // namespace cubeprobe::probes::soak
