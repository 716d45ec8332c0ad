// A machine's processors, caches and memory as plain data, and questions about a set of its CPUs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/units.hpp"

namespace cubeprobe {

// The operating system's numbers, which may have gaps.
using CpuId = unsigned;
using NodeId = unsigned;

// A data or unified cache.
struct Cache {
  unsigned id = 0;  // Unique in the machine.
  unsigned level = 0;
  Bytes bytes = 0;
  bool shared = false;  // Whether more than one core uses it.
};

struct Cpu {
  CpuId id = 0;
  // Packages, clusters and cores are numbered from 0 across the whole machine.
  unsigned package = 0;
  unsigned cluster = 0;
  unsigned core = 0;
  unsigned kind = 0;            // 0 is the machine's fastest kind of core.
  std::optional<NodeId> node;   // Its local memory, if it may use any.
  std::vector<Cache> caches;    // Nearest first.
  std::vector<CpuId> siblings;  // The other CPUs of its core, whether or not they may be used.
};

struct NumaNode {
  NodeId id = 0;
  Bytes memory = 0;         // 0 if unknown.
  std::string kind;         // "DRAM", "HBM", ... or empty.
  std::vector<CpuId> near;  // The CPUs that it is attached to, whether or not it is their default.
  Bytes memory_side_cache = 0;  // Faster memory that serves as a cache in front of this node.
};

// Whether a node of this kind is a GPU's memory, as on Grace Hopper, and so not the CPU's.
constexpr bool is_gpu_memory(std::string_view kind) {
  return kind.ends_with("GPUMemory");
}

struct Topology {
  std::string model;
  std::size_t installed_cpus = 0;
  Bytes memory = 0;  // The total of `nodes`; 0 if unknown.
  std::vector<NumaNode> nodes;
  std::vector<Cpu> cpus;  // The CPUs that may be used.
  // The name that keys this machine's tuning cache, where that differs from `model`.
  std::optional<std::string> model_in_fingerprint;
  Bytes gpu_memory = 0;  // The memory of GPUs' NUMA nodes, which `nodes` leaves out.
};

struct CacheCount {
  unsigned level = 0;
  Bytes bytes = 0;
  bool shared = false;
  std::size_t count = 0;
  bool operator==(const CacheCount&) const = default;
};

std::vector<CpuId> cpu_ids(std::span<const Cpu> cpus);
// The CPUs whose local memory is `node`, ascending.
std::vector<CpuId> cpus_of_node(std::span<const Cpu> cpus, NodeId node);
// How many caches of each sort these CPUs use, nearest level first.
std::vector<CacheCount> count_caches(std::span<const Cpu> cpus);
// The size of all the caches that these CPUs use, each counted once.
Bytes cache_bytes(std::span<const Cpu> cpus);

// Groups the CPUs by `member`, in order of first appearance.
template <typename Key>
std::vector<std::vector<Cpu>> group_by(std::span<const Cpu> cpus, Key Cpu::* member) {
  std::vector<std::vector<Cpu>> groups;
  for (const Cpu& cpu : cpus) {
    std::size_t index = 0;
    while (index < groups.size() && groups[index].front().*member != cpu.*member) ++index;
    if (index == groups.size()) groups.emplace_back();
    groups[index].push_back(cpu);
  }
  return groups;
}

// Like group_by, but sorted for display: by `member`, and by id within a group.
std::vector<std::vector<Cpu>> sorted_groups(std::span<const Cpu> cpus, unsigned Cpu::* member);

}  // namespace cubeprobe
