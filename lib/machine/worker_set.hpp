// A subset of the workers, for measurements that don't use a prefix of the placement order.
#pragma once

#include <span>
#include <vector>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// Positions in the placement order, ascending.
using WorkerSet = std::vector<std::size_t>;

WorkerSet first_workers(std::size_t count);
// The positions of `members`, which must all be in `order`.
WorkerSet positions_of(std::span<const Cpu> order, std::span<const CpuId> members);
std::vector<Cpu> cpus_of(std::span<const Cpu> order, const WorkerSet& worker_set);

}  // namespace cubeprobe
