// The worker counts that suit a program which gives each worker an equal part of its data.
#pragma once

#include <span>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe::probes {

// Worker counts, ascending, at which the placement order gives every cluster and NUMA node equally
// many workers. Also includes the counts of the fast cores, of all cores and of all CPUs.
std::vector<std::size_t> even_counts(std::span<const Cpu> order);

// A class number for each worker. Workers of one class should be equally fast: they have the same
// kind of core, and share their core, cluster and node with equally many other workers.
std::vector<std::size_t> speed_classes(std::span<const Cpu> workers);

}  // namespace cubeprobe::probes
