// Where a machine lets our pages go, and whether they fit there. These read no files.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/machine/machine.hpp"

namespace cubeprobe {

struct MemoryNeed {
  std::optional<NodeId> node;  // If empty, pages land wherever the workers first touch them.
  Bytes bytes = 0;
};

// Throws Unavailable, naming the node or the limit, unless all these buffers fit at once. It adds
// page tables, stacks and the rounding to huge pages. What is unknown is taken to be enough.
void require_free_memory(const Machine& machine, std::span<const MemoryNeed> at_once,
                         std::size_t workers);

// The most memory that this process could fill now, under all of its limits. Nothing if unknown.
std::optional<Bytes> free_for_process(const Machine& machine);

// False if the user's policy or cpuset keeps a worker's pages off its own node.
bool places_locally(const Machine& machine, NodeId node);
// The installed memory of the nodes that the cpuset and the policy allow; 0 if unknown.
Bytes allowed_memory(const Machine& machine);
// Sentences for results that use memory: the policy, and workers whose memory is all remote.
std::vector<std::string> memory_warnings(const Machine& machine, std::span<const Cpu> workers);

// How many of these workers get no pages from a node that they are attached to.
std::size_t remote_workers(const Machine& machine, std::span<const Cpu> workers);
// "bind on node 1", or nothing for the default policy.
std::optional<std::string> policy_text(const Limits& limits);
// Like policy_text, but the CPUs' own nodes are counted, not named: "interleave on 2 local nodes".
// Nothing if pages go where they would by default, as under `numactl --cpunodebind=1 --membind=1`.
std::optional<std::string> policy_as_workload(const Machine& machine);

}  // namespace cubeprobe
