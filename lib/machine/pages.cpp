#include "lib/machine/pages.hpp"

#include <algorithm>
#include <bit>

#include <unistd.h>

#include <fmt/format.h>

#include "lib/base/files.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

namespace fs = std::filesystem;

std::vector<NodeId> nodes_with_memory(const fs::path& root) {
  return numbers_in_system_list(read_system_file(root / "sys/devices/system/node/has_memory"));
}

std::string node_meminfo(NodeId node, const fs::path& root) {
  return read_system_file(root / fmt::format("sys/devices/system/node/node{}/meminfo", node));
}

Bytes meminfo_figure(std::string_view meminfo, NodeId node, std::string_view key) {
  return bytes_in_table(meminfo, fmt::format("Node {} {}", node, key)).value_or(0);
}

// The largest number in a line such as "protection: (0, 3016, 5960)".
std::uint64_t largest_listed(std::string_view line) {
  std::uint64_t largest = 0;
  for (const std::string& item : split(split(split(line, '(').back(), ')').front(), ',')) {
    largest = std::max(largest, to_number(item).value_or(0));
  }
  return largest;
}

// Each zone keeps its high watermark free, and a low zone keeps more for devices that need it. The
// kernel's own MemAvailable leaves out the same pages.
std::map<NodeId, Bytes> reserves(const fs::path& root) {
  const auto page_bytes = static_cast<Bytes>(sysconf(_SC_PAGESIZE));
  std::map<NodeId, Bytes> reserved;
  NodeId node = 0;
  std::uint64_t high = 0;
  std::uint64_t managed = 0;
  for (const std::string& line : split(read_system_file(root / "proc/zoneinfo"), '\n')) {
    const auto number_after = [&](std::string_view word) {
      return to_number(split(line.substr(word.size()), ',').front()).value_or(0);
    };
    if (line.starts_with("Node ")) node = static_cast<NodeId>(number_after("Node"));
    if (line.starts_with("high ")) high = number_after("high");
    if (line.starts_with("managed ")) managed = number_after("managed");
    if (line.starts_with("protection:")) {
      reserved[node] += std::min(managed, high + largest_listed(line)) * page_bytes;
    }
  }
  return reserved;
}

Bytes less_or_zero(Bytes whole, Bytes part) {
  return whole - std::min(whole, part);
}

}  // namespace

Bytes read_huge_page_bytes(const fs::path& root) {
  const fs::path folder = root / "sys/kernel/mm/transparent_hugepage";
  if (read_system_file(folder / "enabled").ends_with("[never]")) return 0;
  const Bytes bytes = to_number(read_system_file(folder / "hpage_pmd_size")).value_or(0);
  return std::has_single_bit(bytes) ? bytes : 0;
}

Bytes page_granule(Bytes buffer_bytes, Bytes huge_page_bytes) {
  if (buffer_bytes < usual_huge_page_bytes) return 1;
  // Where huge pages have 512 MiB, a buffer under a sixteenth of one is not rounded up to it.
  // Default arrays are never that small, even when split over 8 NUMA nodes.
  return buffer_bytes < huge_page_bytes / 16 ? usual_huge_page_bytes
                                             : std::max(huge_page_bytes, usual_huge_page_bytes);
}

Bytes memory_cost(Bytes buffer_bytes, Bytes huge_page_bytes) {
  const Bytes rounded = round_up(buffer_bytes, page_granule(buffer_bytes, huge_page_bytes));
  // Page tables take 8 bytes per 4 KiB, which the kernel sets aside for a huge page too.
  return rounded + rounded / 512;
}

std::map<NodeId, NodeRoom> read_node_room(const fs::path& root) {
  const std::vector<NodeId> nodes = nodes_with_memory(root);
  if (nodes.size() < 2) return {};
  std::map<NodeId, Bytes> reserved = reserves(root);
  std::map<NodeId, NodeRoom> room;
  for (const NodeId node : nodes) {
    const std::string meminfo = node_meminfo(node, root);
    if (meminfo.empty()) return {};
    const auto figure = [&](std::string_view key) { return meminfo_figure(meminfo, node, key); };
    // Files in tmpfs can't be dropped, and are not on these two lists.
    const Bytes clean = less_or_zero(figure("Active(file)") + figure("Inactive(file)"),
                                     figure("Dirty") + figure("Writeback"));
    // Count only half of the kernel's reclaimable caches, since some are always in use.
    const Bytes droppable = clean + figure("SReclaimable") / 2;
    room[node] = {less_or_zero(figure("MemFree"), reserved[node]),
                  less_or_zero(figure("MemFree") + droppable, reserved[node])};
  }
  return room;
}

std::vector<NodeId> read_forbidden_nodes(const fs::path& root) {
  const std::vector<NodeId> allowed = numbers_in_system_list(
      table_value(read_system_file(root / "proc/self/status"), "Mems_allowed_list").value_or(""));
  if (allowed.empty()) return {};
  std::vector<NodeId> nodes = nodes_with_memory(root);
  std::erase_if(nodes, [&](NodeId node) { return std::ranges::count(allowed, node) > 0; });
  return nodes;
}

Bytes read_node_figure(NodeId node, std::string_view key, const fs::path& root) {
  return meminfo_figure(node_meminfo(node, root), node, key);
}

}  // namespace cubeprobe
