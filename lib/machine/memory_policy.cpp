#include "lib/machine/memory_policy.hpp"

#include <algorithm>
#include <cerrno>
#include <map>

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base/files.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

// The kernel writes MODE[=FLAGS][:NODES], such as "prefer (many)=static:0-1".
std::optional<MemoryPolicy> parse_policy(std::string_view text) {
  const std::map<std::string_view, PolicyMode> modes{
      {"bind", PolicyMode::bind},
      {"interleave", PolicyMode::interleave},
      {"weighted interleave", PolicyMode::weighted_interleave},
      {"prefer", PolicyMode::preferred},
      {"prefer (many)", PolicyMode::preferred_many}};
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto mode = modes.find(text.substr(0, text.find_first_of("=:")));
  MemoryPolicy policy{mode == modes.end() ? PolicyMode::other : mode->second,
                      numbers_in_system_list(text.substr(colon + 1))};
  std::ranges::sort(policy.nodes);
  return policy;
}

}  // namespace

std::string_view name_of(PolicyMode mode) {
  return policy_mode_names.at(static_cast<std::size_t>(mode));
}

bool MemoryPolicy::keeps_pages_on(NodeId node) const {
  const bool takes_nearest = mode == PolicyMode::bind || mode == PolicyMode::preferred_many;
  return std::ranges::count(nodes, node) > 0 && (takes_nearest || nodes.size() == 1);
}

std::vector<unsigned long> node_mask(std::span<const NodeId> nodes) {
  std::vector<unsigned long> mask(std::ranges::max(nodes) / node_mask_word_bits + 2);
  for (const NodeId node : nodes)
    mask[node / node_mask_word_bits] |= 1UL << (node % node_mask_word_bits);
  return mask;
}

std::error_code interleave_memory(std::span<const NodeId> nodes) {
  const std::vector<unsigned long> mask = node_mask(nodes);
  if (syscall(SYS_set_mempolicy, MPOL_INTERLEAVE, mask.data(), mask.size() * node_mask_word_bits) !=
      0)
    return {errno, std::generic_category()};
  return {};
}

// Containers often forbid get_mempolicy, and may inherit a policy all the same. The stack has no
// policy of its own, so its line shows the process's.
std::optional<MemoryPolicy> read_memory_policy(const std::filesystem::path& root) {
  for (const std::string& line : split(read_system_file(root / "proc/self/numa_maps"), '\n')) {
    const std::size_t start = line.find(' ');
    const std::size_t end = line.find(" stack");
    if (end != std::string::npos && end > start) {
      return parse_policy(std::string_view(line).substr(start + 1, end - start - 1));
    }
  }
  return std::nullopt;
}

}  // namespace cubeprobe
