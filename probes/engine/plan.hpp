// What a sweep will run, worked out before anything is allocated or measured.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "lib/measure/budget.hpp"
#include "lib/report/report.hpp"
#include "probes/engine/layout.hpp"
#include "probes/engine/probe.hpp"

namespace cubeprobe::probes {

struct Step {
  ResultId id;
  Case what;
  SearchSpace space;
  std::vector<std::string> warnings;
  Allowance allowance;
  std::optional<ResultId> depends_on;  // The earlier step that its case depends on.
  bool yardstick = false;  // The step is hidden, and runs only because another depends on it.
  bool forced = false;     // The user or a repeated report fixed what would have been searched.

  [[nodiscard]] std::size_t most_workers() const { return std::ranges::max(space.shapes); }
  // The longest that the step may take.
  [[nodiscard]] Seconds time() const { return allowance.search + allowance.measure.most; }
};

struct Plan {
  Machine machine;
  std::size_t most_workers = 0;
  std::vector<Step> steps;
  std::optional<MemorySpec> memory_spec;
  std::optional<GpuFacts> gpu;  // Set in a GPU's plan, where `machine` is the host.
  Request request;
  CacheEstimate caches;
  // An array assumed to exceed the caches. Measurement must confirm that before the plan runs.
  std::optional<Layout> to_confirm;
  bool repeats = false;  // The plan measures a saved report's configurations again.
  std::optional<Seconds> repeat_limit;
  // For a repeat in a guest: the placement that most of the saved figures are from.
  std::optional<HostPlacement> preferred_placement;

  [[nodiscard]] std::string device() const { return gpu ? gpu->id() : "cpu"; }
  // The CPUs on which a step runs `count` workers. Empty for a GPU.
  [[nodiscard]] std::vector<Cpu> workers(const Step& step, std::size_t count) const;
  [[nodiscard]] std::vector<CpuId> cpus(const Step& step, std::size_t count) const {
    return cpu_ids(workers(step, count));
  }
  // The layouts of everything that the plan allocates.
  [[nodiscard]] std::vector<Layout> layouts() const;
  // The largest layout's footprint, since the steps reuse the same memory.
  [[nodiscard]] Bytes footprint() const;
  // The longest that searching and measuring should take.
  [[nodiscard]] Seconds time() const;
  // Under a budget, the time after which results are skipped. A repeat has none, since it must give
  // every result of the report that it repeats.
  [[nodiscard]] std::optional<Seconds> cut_off() const;
};

// Plans for the machine's CPUs, or for a GPU that it hosts. Throws UsageError or Unavailable if the
// request doesn't fit the device.
Plan make_plan(const Machine& machine, const Request& request,
               const std::optional<GpuFacts>& gpu = std::nullopt);

// Makes `plan` repeat given configurations, and measure for at most `limit`.
void plan_as_repeat(Plan& plan, const Report& repeated, std::optional<Seconds> limit);

// Remakes the plan for workers that have this much cache.
Plan resized_for(const Plan& plan, Bytes cache_bytes);

// Throws Unavailable unless the footprint is free now. The workload never shrinks to fit, or
// identical machines would measure different things.
void require_free_memory(const Plan& plan);

}  // namespace cubeprobe::probes
