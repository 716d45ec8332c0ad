#include "probes/engine/even_counts.hpp"

#include <array>
#include <map>
#include <set>

namespace cubeprobe::probes {

std::vector<std::size_t> even_counts(std::span<const Cpu> order) {
  const std::size_t cores = group_by(order, &Cpu::core).size();
  const std::vector<Cpu> fast = group_by(order.first(cores), &Cpu::kind).front();
  std::set<std::pair<std::optional<NodeId>, unsigned>> groups;
  for (const Cpu& cpu : fast) groups.emplace(cpu.node, cpu.cluster);

  std::set counts{fast.size(), cores, order.size()};
  // Steps of a quarter or more keep the counts few, and a few workers too many cost little.
  for (std::size_t each = 1; each * groups.size() < fast.size(); each += divide_up(each, 4)) {
    counts.insert(each * groups.size());
  }
  return {counts.begin(), counts.end()};
}

std::vector<std::size_t> speed_classes(std::span<const Cpu> workers) {
  std::map<unsigned, std::size_t> on_core;
  std::map<unsigned, std::size_t> on_cluster;
  std::map<std::optional<NodeId>, std::size_t> on_node;
  for (const Cpu& cpu : workers) {
    ++on_core[cpu.core];
    ++on_cluster[cpu.cluster];
    ++on_node[cpu.node];
  }
  std::map<std::array<std::size_t, 4>, std::size_t> numbers;
  std::vector<std::size_t> classes;
  for (const Cpu& cpu : workers) {
    const std::array<std::size_t, 4> traits{cpu.kind, on_core[cpu.core], on_cluster[cpu.cluster],
                                            on_node[cpu.node]};
    classes.push_back(numbers.try_emplace(traits, numbers.size()).first->second);
  }
  return classes;
}

}  // namespace cubeprobe::probes
