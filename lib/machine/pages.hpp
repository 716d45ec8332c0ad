// The size of huge pages, and how much memory each NUMA node can give. Linux only.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

inline constexpr Bytes usual_huge_page_bytes = 2 * mib;

// 0 if the kernel gives no transparent huge pages. `root` holds proc/ and sys/, here and below.
Bytes read_huge_page_bytes(const std::filesystem::path& root = "/");
// A buffer is rounded up to a multiple of this, since the kernel gives only whole huge pages. It is
// 1 for a buffer that is too small for any.
Bytes page_granule(Bytes buffer_bytes, Bytes huge_page_bytes);
// The most that a buffer takes from the machine, with that rounding and its page tables.
Bytes memory_cost(Bytes buffer_bytes, Bytes huge_page_bytes);

struct NodeRoom {
  Bytes unused = 0;     // Free memory beyond the kernel's reserve.
  Bytes available = 0;  // `unused`, plus the caches that the kernel can drop without swapping.
};

// Empty on a machine of one node, where /proc/meminfo is enough.
std::map<NodeId, NodeRoom> read_node_room(const std::filesystem::path& root = "/");
// The nodes that have memory, but which the process's cpuset rules out.
std::vector<NodeId> read_forbidden_nodes(const std::filesystem::path& root = "/");
// A line of the node's meminfo, such as "MemTotal"; 0 if it has none.
Bytes read_node_figure(NodeId node, std::string_view key, const std::filesystem::path& root = "/");

}  // namespace cubeprobe
