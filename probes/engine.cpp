#include "probes/engine.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "lib/core/number_list.hpp"
#include "lib/results/fingerprint.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

// What went wrong in placing workers and pages, which casts doubt on every result.
std::vector<std::string> placement_warnings(const Pool& pool, const Residency& residency) {
  std::vector<std::string> warnings;
  if (!pool.pin_failures().empty()) {
    std::vector<CpuId> cpus;
    for (const PinFailure& failure : pool.pin_failures()) cpus.push_back(failure.cpu);
    warnings.push_back(
        fmt::format("Pinning to CPU {} failed ({}), so workers may have run elsewhere.",
                    format_number_list(cpus), pool.pin_failures().front().reason));
  }
  if (const double remote = residency.remote_share.value_or(0); remote > most_remote_share) {
    warnings.push_back(
        fmt::format("{:.0f}% of the pages are on another NUMA node than their workers. The "
                    "hardware may do better.",
                    remote * 100));
  }
  return warnings;
}

Opened open_case(const Plan& plan, const Case& what, Workbench& bench, DeviceReport& cpu) {
  Opened opened{.activity = [&plan] { return read_activity(plan.machine); }};
  if (what.survey) {
    opened.survey = what.survey(bench);
  } else {
    opened.subject = what.open(bench);
  }
  Residency residency = what.layout.shares.empty() ? Residency{} : bench.residency();
  if (opened.survey.remote_share) residency.remote_share = opened.survey.remote_share;
  if (const auto share = residency.huge_page_share) {
    cpu.huge_page_share = std::min(*share, cpu.huge_page_share.value_or(1));
  }
  opened.doubts = [&bench, residency] {
    bench.pools().pool().require_pins();
    return placement_warnings(bench.pools().pool(), residency);
  };
  return opened;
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
  if (plan.footprint() > 0) progress(fmt::format("filling {}", format_size(plan.footprint())), 0);

  const std::span<const Cpu> cpus = first_cpus(plan.machine, plan.most_workers);
  pool_options.under_quota = plan.machine.limits.quota.has_value();
  Pool pool(cpu_ids(cpus), pool_options);
  const Pool::Seat seat(pool);
  std::vector<Layout> layouts;
  for (const Step& step : plan.steps) layouts.push_back(step.what.layout);
  Workbench bench(pool, cpus, layouts);
  cpu.pinned = pool.pinned();
  cpu.spinning = pool.spins();
  spdlog::debug("workers on CPUs {}: pinned {}, spinning {}, stacks of {}, the {} scheduler",
                format_number_list(cpu_ids(cpus)), cpu.pinned, cpu.spinning,
                format_size(pool_options.stack_bytes), name_of(pool_options.scheduler));

  Report report = run_steps(plan, cpu, cached, progress, [&](const Step& step) {
    return open_case(plan, step.what, bench, cpu);
  });
  report.setup_time = steady_time() - start - report.search_time - report.measure_time;
  report.devices.push_back(std::move(cpu));
  return report;
}

}  // namespace cubeprobe
