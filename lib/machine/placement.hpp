// The order in which workers take CPUs, and the worker counts worth trying in that order.
#pragma once

#include <span>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// Every prefix is a good placement: one CPU per core before any SMT sibling, faster cores first,
// and round-robin across packages, NUMA nodes and clusters.
std::vector<Cpu> placement_order(std::span<const Cpu> cpus);

// Fills one cluster, node and package after another, faster cores first. With `siblings_together`
// a core's SMT siblings follow each other, and otherwise they come after all the cores. `order` is
// the placement order.
std::vector<Cpu> packed_order(std::span<const Cpu> order, bool siblings_together);

// The full launch and its halvings, five at most.
std::vector<std::size_t> halvings(std::size_t full_launch);
// The further halvings, down to one worker.
std::vector<std::size_t> lesser_halvings(std::size_t full_launch);
// The counts at which the order changes character: one per core, fast cores only, one per cluster.
std::vector<std::size_t> landmarks(std::span<const Cpu> order);

}  // namespace cubeprobe
