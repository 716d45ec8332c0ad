#include "lib/runtime/devices/cpu/page_placement.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fmt/format.h>

#include "lib/base/files.hpp"
#include "lib/base/system.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/memory_policy.hpp"
#include "lib/machine/pages.hpp"

namespace cubeprobe {
namespace {

// The policy is read once, since the kernel walks all our pages to produce numa_maps.
const std::optional<MemoryPolicy>& users_policy() {
  static const std::optional<MemoryPolicy> policy = read_memory_policy();
  return policy;
}

bool policy_allows(NodeId node) {
  const std::optional<MemoryPolicy>& policy = users_policy();
  return !policy || policy->keeps_pages_on(node);
}

// Many containers refuse mbind. First touch by the node's own workers then places the pages, as
// long as the node has unused ones.
bool set_range_policy(std::span<std::byte> range, int mode, NodeId node) {
  const std::vector<unsigned long> mask = node_mask({&node, 1});
  return syscall(SYS_mbind, range.data(), range.size(), mode, mask.data(),
                 mask.size() * node_mask_word_bits, 0) == 0;
}

// If a range bound to a node doesn't fit there, the kernel kills a process.
bool is_safe_to_bind(const std::map<NodeId, NodeRoom>& rooms, NodeId node, Bytes bytes) {
  const auto room = rooms.find(node);
  return room != rooms.end() && memory_cost(bytes, 0) <= room->second.available;
}

// Makes the kernel drop page cache on the node, by allocating `bytes` there and freeing them.
void drop_page_cache(NodeId node, Bytes bytes) {
  const Mapping ballast(bytes);
  const std::span<std::byte> range = ballast.bytes();
  if (!set_range_policy(range, MPOL_BIND, node)) return;
  madvise(range.data(), range.size(), MADV_HUGEPAGE);  // Huge pages take far fewer page faults.
  volatile std::byte* const first = range.data();
  for (Bytes at = 0; at < bytes; at += 4 * kib) first[at] = std::byte{1};
}

std::optional<double> sampled_share_off(std::span<std::byte> range, NodeId node) {
  constexpr std::size_t samples = 256;
  std::vector<void*> pages(samples);
  for (std::size_t i = 0; i < samples; ++i) pages[i] = range.data() + range.size() / samples * i;
  std::vector<int> nodes(samples);
  // With no destinations, move_pages only says where each page is.
  if (syscall(SYS_move_pages, 0, samples, pages.data(), nullptr, nodes.data(), 0) != 0) {
    return std::nullopt;
  }
  const auto remote = std::ranges::count_if(
      nodes, [&](int found) { return found >= 0 && std::cmp_not_equal(found, node); });
  return static_cast<double>(remote) / samples;
}

// From the range's line in numa_maps, which counts its pages on each node: "N0=512 N1=1024".
std::optional<double> listed_share_off(std::span<std::byte> range, NodeId node) {
  const auto line = table_value(read_system_file("/proc/self/numa_maps"),
                                fmt::format("{:08x}", std::bit_cast<std::uintptr_t>(range.data())));
  std::uint64_t all = 0;
  std::uint64_t remote = 0;
  for (const std::string& word : split(line.value_or(""), ' ')) {
    if (!word.starts_with('N')) continue;
    const std::vector<std::string> sides = split(word.substr(1), '=');
    const std::uint64_t pages = to_number(sides.back()).value_or(0);
    all += pages;
    if (to_number(sides.front()) != node) remote += pages;
  }
  if (all == 0) return std::nullopt;
  return static_cast<double>(remote) / static_cast<double>(all);
}

}  // namespace

// The kernel takes another node's unused pages before it drops the preferred node's page cache.
// Only a binding makes it drop the cache.
bool place_on_node(std::span<std::byte> range, NodeId node) {
  if (!policy_allows(node)) return false;
  if (is_safe_to_bind(read_node_room(), node, range.size())) {
    set_range_policy(range, MPOL_BIND, node);
  } else if (!users_policy()) {  // A preference could spill to nodes that the user ruled out.
    set_range_policy(range, MPOL_PREFERRED, node);
  }
  return true;
}

void make_room_near(std::span<const Cpu> workers, Bytes bytes) {
  if (bytes < usual_huge_page_bytes) return;
  const std::map<NodeId, NodeRoom> rooms = read_node_room();
  for (const auto& [node, room] : rooms) {
    const Bytes part = bytes / workers.size() * cpus_of_node(workers, node).size();
    // Free an eighth more than the node's part, since the workers' parts are never quite equal. But
    // free no more than the buffer's size, which is all that is known to fit under the memory
    // limit.
    const Bytes wanted = std::min(part + part / 8, bytes);
    if (wanted > room.unused && policy_allows(node) && is_safe_to_bind(rooms, node, wanted)) {
      drop_page_cache(node, wanted);
    }
  }
}

std::optional<double> share_off_node(std::span<std::byte> range, NodeId node) {
  const auto sampled = sampled_share_off(range, node);
  return sampled ? sampled : listed_share_off(range, node);
}

}  // namespace cubeprobe
