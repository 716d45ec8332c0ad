// What limits this process: the CPU quota and memory limit of its control groups (v1 and v2,
// parents included), its memory policy, and the memory that is free. Linux only.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "lib/base/units.hpp"
#include "lib/machine/memory_policy.hpp"

namespace cubeprobe {

struct CpuQuota {
  double cpus = 0;
  Seconds period{};
  std::filesystem::path group;  // The folder that sets it.
};

struct Limits {
  std::optional<CpuQuota> quota;
  std::optional<Bytes> memory;
  // The memory available without swapping: the least of the machine's and every group's.
  std::optional<Bytes> free_memory;
  std::optional<MemoryPolicy> memory_policy;  // Nothing for the default, local placement.
  // The memory available on each NUMA node, if the machine has several.
  std::map<NodeId, Bytes> free_on_node;
  // Nodes that the cpuset rules out. hwloc lists them if it can't see the control groups.
  std::vector<NodeId> forbidden_nodes;
  Bytes huge_page_bytes = 0;           // 0 if the kernel gives no transparent huge pages.
  std::optional<Bytes> address_space;  // The lesser of `ulimit -v` and `ulimit -d`.
};

// `root` holds proc/ and sys/.
Limits read_limits(const std::filesystem::path& root = "/");
// Only `Limits::free_memory`, which is quick to read.
std::optional<Bytes> read_free_memory(const std::filesystem::path& root = "/");
// How often the quota has stopped the group so far.
std::uint64_t throttled_periods(const CpuQuota& quota);

}  // namespace cubeprobe
