#include "lib/report/advice.hpp"

#include <algorithm>

namespace cubeprobe {

bool shares_cpus(const Machine& machine) {
  const auto& quota = machine.limits.quota;
  return quota && quota->cpus < static_cast<double>(machine.topology.cpus.size());
}

Advice advise(const Machine& machine, const CachedPoint& chosen) {
  const bool shared = shares_cpus(machine);
  return {chosen.workers, shared ? cpu_ids(machine.topology.cpus) : chosen.cpus(machine), !shared};
}

Advice confined(const Advice& advice, const Machine& machine, std::span<const CpuId> mask) {
  std::vector<CpuId> preferred = advice.cpus;
  std::ranges::copy(cpu_ids(machine.topology.cpus), std::back_inserter(preferred));
  std::vector<CpuId> cpus;
  for (const CpuId cpu : preferred) {
    if (cpus.size() == advice.cpus.size()) break;
    if (std::ranges::count(mask, cpu) > 0 && std::ranges::count(cpus, cpu) == 0)
      cpus.push_back(cpu);
  }
  Advice within = advice;
  within.workers = std::min(advice.workers, cpus.size());
  within.cpus = cpus;
  return within;
}

const CachedPoint& on_every_core(const CacheEntry& entry, const Machine& machine) {
  const std::size_t cores = group_by(machine.topology.cpus, &Cpu::core).size();
  const CachedPoint* best = &entry.fastest;
  for (const CachedPoint& shape : entry.shapes) {
    const bool better = best->workers < cores
                            ? shape.workers > best->workers
                            : shape.workers >= cores && shape.workers < best->workers;
    if (better) best = &shape;
  }
  return *best;
}

bool may_be_spread(const CacheEntry& entry, const Machine& machine) {
  return entry.host_placement &&
         group_by(machine.topology.cpus, &Cpu::core).size() <= most_cores_on_one_link;
}

bool may_be_too_few(const CachedPoint& point, const CacheEntry& entry, const Machine& machine) {
  const std::size_t cores = group_by(machine.topology.cpus, &Cpu::core).size();
  return may_be_spread(entry, machine) &&
         point.workers < std::min(cores, on_every_core(entry, machine).workers);
}

const CachedPoint& for_ordinary_program(const CacheEntry& entry, const Machine& machine) {
  return entry.plain_loop && !may_be_too_few(*entry.plain_loop, entry, machine)
             ? *entry.plain_loop
             : on_every_core(entry, machine);
}

}  // namespace cubeprobe
