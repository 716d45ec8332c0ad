#include "lib/machine/worker_set.hpp"

#include <algorithm>
#include <numeric>

namespace cubeprobe {

WorkerSet first_workers(std::size_t count) {
  WorkerSet worker_set(count);
  std::iota(worker_set.begin(), worker_set.end(), 0);
  return worker_set;
}

WorkerSet positions_of(std::span<const Cpu> order, std::span<const CpuId> members) {
  WorkerSet worker_set = first_workers(order.size());
  std::erase_if(worker_set,
                [&](std::size_t at) { return std::ranges::count(members, order[at].id) == 0; });
  return worker_set;
}

std::vector<Cpu> cpus_of(std::span<const Cpu> order, const WorkerSet& worker_set) {
  std::vector<Cpu> cpus;
  for (const std::size_t position : worker_set) cpus.push_back(order[position]);
  return cpus;
}

}  // namespace cubeprobe
