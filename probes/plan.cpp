#include "probes/plan.hpp"

#include <algorithm>

#include "lib/core/error.hpp"
#include "lib/core/text.hpp"
#include "lib/topology/placement.hpp"

namespace cubeprobe {
namespace {

SearchSpace search_space(const Machine& machine, const Request& request) {
  if (!request.workers) {
    const std::size_t full = full_launch(machine);
    return {halvings(full), landmarks(first_cpus(machine, full))};
  }
  const std::size_t most = std::ranges::max(*request.workers);
  if (most > machine.topology.cpus.size()) {
    throw UsageError("--workers {} is more than the {} that may be used", most,
                     counted(machine.topology.cpus.size(), "CPU"));
  }
  return {.shapes = *request.workers, .refine = false};
}

std::vector<std::string> size_warnings(const Layout& layout) {
  std::vector<std::string> warnings;
  if (layout.capped) {
    warnings.emplace_back("The footprint is capped at half of the memory, or of its limit.");
  }
  const auto small = std::ranges::find_if_not(layout.shares, &Share::exceeds_cache);
  if (small != layout.shares.end()) {
    warnings.push_back(fmt::format(
        "The arrays are less than {} times the {} of cache, so the rate may be the cache's and is "
        "not memory's ceiling.",
        cache_multiple, format_size(small->cache_bytes)));
  }
  return warnings;
}

}  // namespace

std::size_t Plan::most_workers() const {
  return std::ranges::max(space.shapes);
}

Bytes Plan::footprint() const {
  Bytes largest = 0;
  for (const Step& step : steps) largest = std::max(largest, step.layout.footprint());
  return largest;
}

Plan make_plan(const Machine& machine, const Request& request) {
  Plan plan{.machine = machine,
            .space = search_space(machine, request),
            .forced = request.workers || request.isa};
  for (const Probe& probe : all_probes()) {
    if (std::ranges::count(request.probes, probe.name) == 0) continue;
    for (const Case& what : probe.cases(request)) {
      const Layout layout = plan_layout(machine, plan.most_workers(), what.arrays, request.size);
      plan.steps.push_back(
          {fmt::format("cpu/{}/{}", probe.name, what.name), what, layout, size_warnings(layout)});
    }
  }
  const auto& quota = machine.limits.quota;
  plan.allowance = allot(request.budget, plan.steps.size(), plan.most_workers(),
                         quota ? std::optional(quota->period) : std::nullopt);
  return plan;
}

void require_free_memory(const Plan& plan) {
  // The program itself, and page tables at their largest.
  const Bytes needed = plan.footprint() + plan.footprint() / 512 + 16 * mib;
  const auto& free = plan.machine.limits.free_memory;
  if (free && needed > *free) {
    throw Unavailable(
        "the sweep needs {} of memory and only {} is free; free some, or lower --size",
        format_size(needed), format_size(*free));
  }
}

}  // namespace cubeprobe
