#include "lib/machine/topology.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace cubeprobe {

std::vector<CpuId> cpu_ids(std::span<const Cpu> cpus) {
  std::vector<CpuId> ids;
  for (const Cpu& cpu : cpus) ids.push_back(cpu.id);
  return ids;
}

std::vector<CpuId> cpus_of_node(std::span<const Cpu> cpus, NodeId node) {
  std::vector<CpuId> ids;
  for (const Cpu& cpu : cpus) {
    if (cpu.node == node) ids.push_back(cpu.id);
  }
  std::ranges::sort(ids);
  return ids;
}

std::vector<CacheCount> count_caches(std::span<const Cpu> cpus) {
  std::map<std::tuple<unsigned, Bytes, bool>, std::set<unsigned>> sorts;
  for (const Cpu& cpu : cpus) {
    for (const Cache& cache : cpu.caches) {
      sorts[{cache.level, cache.bytes, cache.shared}].insert(cache.id);
    }
  }
  std::vector<CacheCount> counts;
  for (const auto& [sort, ids] : sorts) {
    const auto [level, bytes, shared] = sort;
    counts.push_back({level, bytes, shared, ids.size()});
  }
  return counts;
}

Bytes cache_bytes(std::span<const Cpu> cpus) {
  Bytes total = 0;
  for (const CacheCount& caches : count_caches(cpus)) total += caches.bytes * caches.count;
  return total;
}

std::vector<std::vector<Cpu>> sorted_groups(std::span<const Cpu> cpus, unsigned Cpu::* member) {
  std::vector<Cpu> sorted(cpus.begin(), cpus.end());
  std::ranges::sort(sorted, {}, [&](const Cpu& cpu) { return std::pair(cpu.*member, cpu.id); });
  return group_by(sorted, member);
}

}  // namespace cubeprobe
