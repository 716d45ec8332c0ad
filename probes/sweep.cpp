#include "probes/sweep.hpp"

#include <spdlog/spdlog.h>

#include "lib/base/number_list.hpp"
#include "lib/machine/read_platform.hpp"
#include "lib/report/fingerprint.hpp"
#include "lib/report/memory_bus.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/gpu/gpu_context.hpp"

namespace cubeprobe::probes {

DeviceReport describe_cpu(const Machine& machine) {
  DeviceReport cpu{.id = "cpu",
                   .name = machine.topology.model,
                   .machine = machine,
                   .conditions = read_conditions(machine.topology.cpus)};
  cpu.fingerprint = cpu_fingerprint(machine, cpu.conditions);
  for (const Isa& isa : supported_isas()) cpu.simd_targets.push_back(isa.name);
  return cpu;
}

DeviceReport describe_cpu_and_platform(const Machine& machine) {
  DeviceReport cpu = describe_cpu(machine);
  cpu.platform = read_platform();
  return cpu;
}

DeviceReport describe_gpu(const GpuFacts& gpu) {
  return {.id = gpu.id(), .name = gpu.name, .fingerprint = gpu_fingerprint(gpu), .gpu = gpu};
}

std::optional<MemorySpec> memory_spec_of(const DeviceReport& cpu) {
  const MemoryBus bus = memory_bus_of(cpu);
  const auto rate = usable_bus_rate(cpu, bus);
  if (!rate) return std::nullopt;
  return MemorySpec{(rate == bus.rate() ? "" : "these packages' part of ") + bus.name(), *rate};
}

Report on_workers(const Machine& machine, std::size_t workers, PoolOptions pool_options,
                  const std::function<Report(HostContext&, DeviceReport)>& measure) {
  DeviceReport cpu = describe_cpu_and_platform(machine);
  const std::span<const Cpu> cpus = first_cpus(machine, workers);
  pool_options.under_quota = machine.limits.quota.has_value();
  Pool pool(cpu_ids(cpus), pool_options);
  const Pool::CallerPin caller_pin(pool);
  HostContext context(pool, cpus);
  cpu.pinned = pool.pinned();
  cpu.spinning = pool.spins();
  spdlog::debug("workers on CPUs {}: pinned {}, spinning {}, stacks of {}, the {} scheduler",
                format_number_list(cpu_ids(cpus)), cpu.pinned, cpu.spinning,
                format_size(pool_options.stack_bytes), name_of(pool_options.scheduler));
  Report report = measure(context, std::move(cpu));
  if (auto& platform = report.devices.front().platform)
    platform->counts_after = read_event_counts();
  return report;
}

Report sweep_cpu(const Plan& plan, PoolOptions pool_options, const Calibration& cached,
                 const Progress& progress) {
  require_free_memory(plan);  // Check first, since the workers need memory too.
  return on_workers(plan.machine, plan.most_workers, pool_options,
                    [&](HostContext& context, DeviceReport cpu) {
                      return run_plan(plan, context, std::move(cpu), cached, progress);
                    });
}

Report sweep_gpu(const Plan& plan, const ChosenGpu& gpu, const Calibration& cached,
                 const Progress& progress) {
  GpuContext context(gpu);
  Report report = run_plan(plan, context, describe_gpu(gpu.facts), cached, progress);
  report.devices.front().gpu_status = context.status();
  if (gpu.missing) report.devices.clear();
  return report;
}

}  // namespace cubeprobe::probes
