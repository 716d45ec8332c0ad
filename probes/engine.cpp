#include "probes/engine.hpp"

#include <algorithm>
#include <random>

#include <spdlog/spdlog.h>

#include "lib/core/number_list.hpp"
#include "lib/devices/cpu/cpu_device.hpp"
#include "lib/results/fingerprint.hpp"
#include "probes/arena.hpp"
#include "probes/calibrate.hpp"

namespace cubeprobe {
namespace {

// What went wrong in placing workers and pages, which casts doubt on every result.
std::vector<std::string> placement_warnings(const Pool& pool, const Residency& residency) {
  constexpr double most_remote = 0.05;
  std::vector<std::string> warnings;
  if (!pool.pin_failures().empty()) {
    std::vector<CpuId> cpus;
    for (const PinFailure& failure : pool.pin_failures()) cpus.push_back(failure.cpu);
    warnings.push_back(
        fmt::format("Pinning to CPU {} failed ({}), so workers may have run elsewhere.",
                    format_number_list(cpus), pool.pin_failures().front().reason));
  }
  if (const double remote = residency.remote_share.value_or(0); remote > most_remote) {
    warnings.push_back(
        fmt::format("{:.0f}% of the pages are on another NUMA node than their workers. The rate "
                    "may be too low.",
                    remote * 100));
  }
  return warnings;
}

std::optional<CacheEntry> reusable_entry(const Calibration& cached, const Step& step,
                                         const Conditions& conditions) {
  const auto entry = cached.find(step.id);
  const Circumstances now{conditions.power_source, conditions.governor,
                          step.layout.exceeds_cache()};
  if (entry == cached.end() || !reusable(entry->second, now)) return std::nullopt;
  return entry->second;
}

}  // namespace

DeviceReport describe_cpu(const Machine& machine) {
  DeviceReport cpu{.id = "cpu",
                   .name = machine.topology.model,
                   .machine = machine,
                   .conditions = read_conditions(machine.topology.cpus)};
  cpu.fingerprint = cpu_fingerprint(machine, cpu.conditions);
  for (const Isa& isa : supported_isas()) cpu.simd_targets.push_back(isa.name);
  return cpu;
}

Report run_plan(const Plan& plan, DeviceReport cpu, PoolOptions pool_options,
                const Calibration& cached, const Progress& progress) {
  require_free_memory(plan);
  const Seconds start = steady_time();
  progress(fmt::format("filling {}", format_size(plan.footprint())), 0);

  const std::span<const Cpu> cpus = first_cpus(plan.machine, plan.most_workers());
  pool_options.under_quota = plan.machine.limits.quota.has_value();
  Pool pool(cpu_ids(cpus), pool_options);
  const Pool::Seat seat(pool);
  CpuDevice device(pool);
  std::vector<Layout> layouts;
  for (const Step& step : plan.steps) layouts.push_back(step.layout);
  Arena arena(device, cpus, layouts);

  const Residency residency = arena.residency();
  const std::vector<std::string> misplaced = placement_warnings(pool, residency);
  cpu.huge_page_share = residency.huge_page_share;
  cpu.pinned = pool.pinned();
  cpu.spinning = pool.spins();
  spdlog::debug("workers on CPUs {}: pinned {}, spinning {}, stacks of {}",
                format_number_list(cpu_ids(cpus)), cpu.pinned, cpu.spinning,
                format_size(pool_options.stack_bytes));
  spdlog::debug("filled {} in {}, {:.0f}% on huge pages", format_size(plan.footprint()),
                format_time(steady_time() - start), residency.huge_page_share.value_or(0) * 100);

  Report report;
  for (const Step& step : plan.steps) {
    const std::size_t index = report.results.size();
    const auto entry = reusable_entry(cached, step, cpu.conditions);
    const Seconds search =
        search_time(plan.allowance, index, report.search_time + report.measure_time);
    const Seconds expected = plan.allowance.measure.most + (entry ? Seconds{} : search);
    Subject subject = step.what.open(arena, step.layout);
    const Seconds step_start = steady_time();
    const auto show_progress = [&] {
      const double part = std::min(1.0, (steady_time() - step_start) / expected);
      progress(step.what.name,
               (static_cast<double>(index) + part) / static_cast<double>(plan.steps.size()));
    };
    auto [result, searched, measured] =
        calibrate(plan, step, std::move(subject), entry, search,
                  {steady_time, [&] { return read_activity(plan.machine); }, show_progress,
                   std::random_device{}()});
    std::ranges::copy(misplaced, std::back_inserter(result.warnings));
    if (result.figures && result.figures->source != Source::cache && !misplaced.empty()) {
      result.figures->provisional = true;
    }
    spdlog::debug("{}: searched for {}, measured for {}", step.id, format_time(searched),
                  format_time(measured));
    report.results.push_back(std::move(result));
    report.search_time += searched;
    report.measure_time += measured;
  }
  report.setup_time = steady_time() - start - report.search_time - report.measure_time;
  report.devices.push_back(std::move(cpu));
  return report;
}

}  // namespace cubeprobe
