#include "lib/machine/memory.hpp"

#include <algorithm>
#include <map>

#include "lib/base/error.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/pages.hpp"

namespace cubeprobe {
namespace {

constexpr Bytes program_bytes = 16 * mib;
// The part of its stack that a worker touches, and what the kernel keeps for a thread.
constexpr Bytes worker_bytes = 512 * kib;

bool has_node(std::span<const NodeId> nodes, NodeId node) {
  return std::ranges::count(nodes, node) > 0;
}

std::string node_names(std::span<const NodeId> nodes) {
  return fmt::format("node{} {}", nodes.size() == 1 ? "" : "s", format_number_list(nodes));
}

// Under every mode but "bind", pages go to other nodes once the policy's own are full.
std::vector<NodeId> permitted_nodes(const Machine& machine) {
  const Limits& limits = machine.limits;
  if (limits.memory_policy && limits.memory_policy->mode == PolicyMode::bind) {
    return limits.memory_policy->nodes;
  }
  std::vector<NodeId> nodes;
  for (const NumaNode& node : machine.topology.nodes) {
    if (!has_node(limits.forbidden_nodes, node.id)) nodes.push_back(node.id);
  }
  return nodes;
}

std::optional<Bytes> free_on(const Limits& limits, std::span<const NodeId> nodes) {
  std::optional<Bytes> free;
  for (const auto& [node, bytes] : limits.free_on_node) {
    if (has_node(nodes, node)) free = free.value_or(0) + bytes;
  }
  return free;
}

void require_free_on(const Limits& limits, std::span<const NodeId> nodes, Bytes needed) {
  const std::optional<Bytes> free = free_on(limits, nodes);
  if (!free || needed <= *free) return;
  throw Unavailable(
      "the run needs {} of memory on NUMA {}, and only {} is free there; free some, or lower "
      "--size or --shape",
      format_size(needed), node_names(nodes), format_size(*free));
}

}  // namespace

void require_free_memory(const Machine& machine, std::span<const MemoryNeed> at_once,
                         std::size_t workers) {
  const Limits& limits = machine.limits;
  Bytes total = program_bytes + workers * worker_bytes;
  std::map<NodeId, Bytes> by_node;
  for (const MemoryNeed& need : at_once) {
    const Bytes cost = memory_cost(need.bytes, limits.huge_page_bytes);
    total += cost;
    if (need.node && places_locally(machine, *need.node)) by_node[*need.node] += cost;
  }
  // If the permitted nodes run out, the kernel kills a process, however much others have free.
  require_free_on(limits, permitted_nodes(machine), total);
  if (limits.free_memory && total > *limits.free_memory) {
    throw Unavailable(
        "the run needs {} of memory and only {} is free{}; free some, or lower --size or --shape",
        format_size(total), format_size(*limits.free_memory),
        limits.memory ? ", under a memory limit of " + format_size(*limits.memory) : "");
  }
  // If a buffer's node runs out, its pages spill to other nodes and the figure is misleading.
  for (const auto& [node, bytes] : by_node) require_free_on(limits, {&node, 1}, bytes);
}

std::optional<Bytes> free_for_process(const Machine& machine) {
  const Limits& limits = machine.limits;
  if (!limits.free_memory) return std::nullopt;
  // The program's code and stacks use address space too.
  return std::min({*limits.free_memory, limits.address_space.value_or(UINT64_MAX) / 2,
                   free_on(limits, permitted_nodes(machine)).value_or(UINT64_MAX)});
}

bool places_locally(const Machine& machine, NodeId node) {
  const Limits& limits = machine.limits;
  return !has_node(limits.forbidden_nodes, node) &&
         (!limits.memory_policy || limits.memory_policy->keeps_pages_on(node));
}

Bytes allowed_memory(const Machine& machine) {
  const std::vector<NodeId> permitted = permitted_nodes(machine);
  Bytes memory = machine.topology.memory;
  for (const NumaNode& node : machine.topology.nodes) {
    if (!has_node(permitted, node.id)) memory -= std::min(memory, node.memory);
  }
  return memory;
}

std::size_t remote_workers(const Machine& machine, std::span<const Cpu> workers) {
  if (machine.topology.nodes.empty()) return 0;
  const auto& policy = machine.limits.memory_policy;
  const std::vector<NodeId> used = policy ? policy->nodes : permitted_nodes(machine);
  return static_cast<std::size_t>(std::ranges::count_if(workers, [&](const Cpu& cpu) {
    return std::ranges::none_of(machine.topology.nodes, [&](const NumaNode& node) {
      return has_node(used, node.id) &&
             (cpu.node == node.id || std::ranges::count(node.near, cpu.id) > 0);
    });
  }));
}

std::vector<std::string> memory_warnings(const Machine& machine, std::span<const Cpu> workers) {
  std::vector<std::string> warnings;
  if (const auto policy = policy_text(machine.limits)) {
    warnings.push_back(
        fmt::format("The pages follow the memory policy that cubeprobe was given: {}.", *policy));
  }
  if (const std::size_t remote = remote_workers(machine, workers); remote > 0) {
    warnings.push_back(fmt::format(
        "The memory is remote for {}: it is on another NUMA node than their CPUs. The hardware "
        "may do better.",
        remote == workers.size() ? "all workers"
                                 : fmt::format("{} of {} workers", remote, workers.size())));
  }
  return warnings;
}

std::optional<std::string> policy_text(const Limits& limits) {
  if (!limits.memory_policy) return std::nullopt;
  return fmt::format("{} on {}", name_of(limits.memory_policy->mode),
                     node_names(limits.memory_policy->nodes));
}

std::optional<std::string> policy_as_workload(const Machine& machine) {
  const auto& policy = machine.limits.memory_policy;
  const auto stays_local = [&](const Cpu& cpu) {
    return cpu.node && places_locally(machine, *cpu.node);
  };
  if (!policy || std::ranges::all_of(machine.topology.cpus, stays_local)) return std::nullopt;
  std::vector<NodeId> others = policy->nodes;
  const std::size_t local = std::erase_if(
      others, [&](NodeId node) { return !cpus_of_node(machine.topology.cpus, node).empty(); });
  std::vector<std::string> parts;
  if (local > 0) parts.push_back(counted(local, "local node"));
  if (!others.empty()) parts.push_back(node_names(others));
  return fmt::format("{} on {}", name_of(policy->mode), joined(parts, " and "));
}

}  // namespace cubeprobe
