#include "lib/machine/sysfs.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "lib/base/files.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/numbering.hpp"
#include "lib/machine/pages.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

std::vector<unsigned> list_in(const fs::path& file) {
  return numbers_in_system_list(read_system_file(file));
}

fs::path cpu_folder(const fs::path& root, CpuId cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

struct ListedCache {
  unsigned level = 0;
  Bytes bytes = 0;
  std::vector<CpuId> users;
};

// The data and unified caches, nearest first.
std::vector<ListedCache> listed_caches(const fs::path& root, CpuId cpu) {
  std::vector<ListedCache> caches;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(cpu_folder(root, cpu) / "cache", absent)) {
    const fs::path& folder = entry.path();
    const auto level = to_number(read_system_file(folder / "level"));
    const auto size = to_number(split(read_system_file(folder / "size"), 'K').front());
    if (!level || read_system_file(folder / "type") == "Instruction") continue;
    std::vector<CpuId> users = list_in(folder / "shared_cpu_list");
    if (users.empty()) users = {cpu};
    caches.push_back({static_cast<unsigned>(*level), size.value_or(0) * kib, users});
  }
  std::ranges::sort(caches, {}, &ListedCache::level);
  return caches;
}

// CPUs that share their first cache are threads of one core.
std::vector<CpuId> core_threads(const fs::path& root, CpuId cpu,
                                std::span<const ListedCache> caches) {
  std::vector<CpuId> threads = list_in(cpu_folder(root, cpu) / "topology/thread_siblings_list");
  if (!threads.empty()) return threads;
  return !caches.empty() && caches.front().level == 1 ? caches.front().users : std::vector{cpu};
}

std::vector<Cpu> listed_cpus(const std::set<CpuId>& ids, const fs::path& root) {
  Numbering<std::string> packages;
  Numbering<std::vector<CpuId>> cores;
  Numbering<std::pair<unsigned, std::vector<CpuId>>> cache_ids;
  std::vector<Cpu> cpus;
  for (const CpuId id : ids) {
    const std::vector<ListedCache> caches = listed_caches(root, id);
    const std::vector<CpuId> threads = core_threads(root, id, caches);
    const fs::path package = cpu_folder(root, id) / "topology/physical_package_id";
    Cpu cpu{.id = id,
            .package = packages.of(read_system_file(package)),
            .core = cores.of(threads),
            .siblings = threads};
    std::erase(cpu.siblings, id);
    for (const auto& [level, bytes, users] : caches) {
      cpu.caches.push_back(
          {cache_ids.of({level, users}), level, bytes, users.size() > threads.size()});
    }
    cpus.push_back(cpu);
  }
  number_clusters(cpus);
  return cpus;
}

// If sysfs lists no node, this assumes a single one of unknown size.
void read_nodes(Topology& topology, const fs::path& root) {
  const std::vector<NodeId> forbidden = read_forbidden_nodes(root);
  topology.nodes.clear();
  for (const NodeId node : list_in(root / "sys/devices/system/node/has_memory")) {
    if (std::ranges::count(forbidden, node) > 0) continue;
    topology.nodes.push_back({node, read_node_figure(node, "MemTotal", root)});
    topology.memory += topology.nodes.back().memory;
  }
  if (topology.nodes.empty()) topology.nodes.emplace_back();
  if (topology.memory > 0) return;
  const auto total = table_value(read_system_file(root / "proc/meminfo"), "MemTotal");
  topology.memory = to_number(split(total.value_or(""), ' ').front()).value_or(0) * kib;
}

void attach_cpus(NumaNode& node, std::span<Cpu> cpus, const fs::path& root) {
  const fs::path file = root / fmt::format("sys/devices/system/node/node{}/cpulist", node.id);
  const std::vector<CpuId> listed = list_in(file);
  std::error_code absent;
  const bool is_hidden = !fs::exists(file, absent);
  for (Cpu& cpu : cpus) {
    if (cpu.node || (!is_hidden && std::ranges::count(listed, cpu.id) == 0)) continue;
    cpu.node = node.id;
    if (std::ranges::count(node.near, cpu.id) == 0) node.near.push_back(cpu.id);
  }
}

}  // namespace

void complete_from_sysfs(Topology& topology, std::span<const CpuId> mask, const fs::path& root) {
  // CPUs outside the mask count too, so that packages and clusters keep their numbers. The kernel
  // removes the topology folder of a CPU that is really offline.
  std::set<CpuId> installed(mask.begin(), mask.end());
  for (const CpuId cpu : list_in(root / "sys/devices/system/cpu/present")) {
    std::error_code absent;
    if (fs::exists(cpu_folder(root, cpu) / "topology", absent)) installed.insert(cpu);
  }
  std::vector<Cpu> cpus = listed_cpus(installed, root);
  topology.installed_cpus = std::max(topology.installed_cpus, cpus.size());
  std::erase_if(cpus, [&](const Cpu& cpu) { return std::ranges::count(mask, cpu.id) == 0; });
  for (Cpu& cpu : cpus) {
    const auto known = std::ranges::find(topology.cpus, cpu.id, &Cpu::id);
    if (known != topology.cpus.end()) cpu.kind = known->kind;
  }
  if (topology.memory == 0) read_nodes(topology, root);
  for (NumaNode& node : topology.nodes) attach_cpus(node, cpus, root);
  topology.cpus = std::move(cpus);
}

}  // namespace cubeprobe
