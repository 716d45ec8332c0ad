// The NUMA memory policy that the user started this process with, as `numactl` sets it. Linux only.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

enum class PolicyMode { bind, interleave, weighted_interleave, preferred, preferred_many, other };
inline constexpr std::array<std::string_view, 6> policy_mode_names{
    "bind", "interleave", "weighted-interleave", "preferred", "preferred-many", "other"};
std::string_view name_of(PolicyMode mode);

struct MemoryPolicy {
  PolicyMode mode = PolicyMode::bind;
  std::vector<NodeId> nodes;  // Ascending.

  // Whether a page that one of this node's CPUs touches first lands on the node.
  [[nodiscard]] bool keeps_pages_on(NodeId node) const;
  bool operator==(const MemoryPolicy&) const = default;
};

// The nodes as the kernel takes them. It ignores the last bit, so the mask has a word to spare.
inline constexpr unsigned node_mask_word_bits = 64;
std::vector<unsigned long> node_mask(std::span<const NodeId> nodes);

// Makes the calling thread, and the programs that it starts, take pages from these nodes in turn.
std::error_code interleave_memory(std::span<const NodeId> nodes);

// Nothing for the default policy, or for "local", which means the same. `root` holds proc/.
std::optional<MemoryPolicy> read_memory_policy(const std::filesystem::path& root = "/");

}  // namespace cubeprobe
