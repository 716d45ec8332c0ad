#include "lib/machine/placement.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace cubeprobe {
namespace {

// Groups the CPUs by `member`, orders each group likewise by `finer`, and interleaves the groups.
template <typename Member, typename... Finer>
std::vector<Cpu> interleave(std::span<const Cpu> cpus, Member member, Finer... finer) {
  std::vector<std::vector<Cpu>> groups = group_by(cpus, member);
  // Largest group first, so that the order's structure doesn't depend on which group an affinity
  // mask made smaller.
  std::ranges::stable_sort(groups, std::greater{}, &std::vector<Cpu>::size);
  if constexpr (sizeof...(finer) > 0) {
    for (std::vector<Cpu>& group : groups) group = interleave(group, finer...);
  }
  std::vector<Cpu> order;
  for (std::size_t turn = 0; order.size() < cpus.size(); ++turn) {
    for (const std::vector<Cpu>& group : groups) {
      if (turn < group.size()) order.push_back(group[turn]);
    }
  }
  return order;
}

// Like `interleave`, but each group comes whole.
template <typename Member, typename... Finer>
std::vector<Cpu> concatenate(std::span<const Cpu> cpus, Member member, Finer... finer) {
  std::vector<Cpu> order;
  for (std::vector<Cpu>& group : group_by(cpus, member)) {
    if constexpr (sizeof...(finer) > 0) group = concatenate(group, finer...);
    std::ranges::move(group, std::back_inserter(order));
  }
  return order;
}

}  // namespace

std::vector<Cpu> packed_order(std::span<const Cpu> order, bool siblings_together) {
  const auto packed = [](std::span<const Cpu> cpus) {
    return concatenate(cpus, &Cpu::kind, &Cpu::package, &Cpu::node, &Cpu::cluster, &Cpu::core);
  };
  const std::size_t first = siblings_together ? order.size() : group_by(order, &Cpu::core).size();
  std::vector<Cpu> cpus = packed(order.first(first));
  std::ranges::move(packed(order.subspan(first)), std::back_inserter(cpus));
  return cpus;
}

std::vector<Cpu> placement_order(std::span<const Cpu> cpus) {
  std::map<unsigned, unsigned> siblings_seen;
  std::map<std::pair<unsigned, unsigned>, std::vector<Cpu>> tiers;
  for (const Cpu& cpu : cpus) tiers[{siblings_seen[cpu.core]++, cpu.kind}].push_back(cpu);
  std::vector<Cpu> order;
  for (const auto& [rank, tier] : tiers) {
    std::ranges::move(interleave(tier, &Cpu::package, &Cpu::node, &Cpu::cluster),
                      std::back_inserter(order));
  }
  return order;
}

std::vector<std::size_t> halvings(std::size_t full_launch) {
  std::vector<std::size_t> counts;
  for (std::size_t count = full_launch; count > 0 && counts.size() < 5; count /= 2) {
    counts.push_back(count);
  }
  return counts;
}

std::vector<std::size_t> lesser_halvings(std::size_t full_launch) {
  std::vector<std::size_t> counts;
  for (std::size_t count = halvings(full_launch).back() / 2; count > 0; count /= 2)
    counts.push_back(count);
  return counts;
}

std::vector<std::size_t> landmarks(std::span<const Cpu> order) {
  const std::size_t cores = group_by(order, &Cpu::core).size();
  const std::size_t fast_cores = group_by(order.first(cores), &Cpu::kind).front().size();
  std::vector<std::size_t> counts{cores, fast_cores, group_by(order, &Cpu::cluster).size()};
  // A count of 1, as from a single cluster, is not a useful landmark.
  std::erase(counts, 1);
  std::ranges::sort(counts, std::greater{});
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  return counts;
}

}  // namespace cubeprobe
