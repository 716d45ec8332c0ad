#include "lib/topology/crew.hpp"

#include <algorithm>
#include <numeric>

namespace cubeprobe {

Crew first_workers(std::size_t count) {
  Crew crew(count);
  std::iota(crew.begin(), crew.end(), 0);
  return crew;
}

Crew crew_of(std::span<const Cpu> order, std::span<const CpuId> members) {
  Crew crew = first_workers(order.size());
  std::erase_if(crew,
                [&](std::size_t at) { return std::ranges::count(members, order[at].id) == 0; });
  return crew;
}

std::vector<Cpu> cpus_of(std::span<const Cpu> order, const Crew& crew) {
  std::vector<Cpu> cpus;
  for (const std::size_t position : crew) cpus.push_back(order[position]);
  return cpus;
}

}  // namespace cubeprobe
