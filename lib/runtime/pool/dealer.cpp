#include "lib/runtime/pool/dealer.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace cubeprobe {

Dealer::Dealer(std::span<const Cpu> cpus, std::size_t parties)
    : team_of_(cpus.size()), parties_(parties) {
  // A team is the workers that share both a last-level cache and a NUMA node.
  std::map<std::tuple<unsigned, std::optional<NodeId>, unsigned>, std::vector<std::size_t>>
      clusters;
  for (std::size_t worker = 0; worker < cpus.size(); ++worker) {
    clusters[{cpus[worker].package, cpus[worker].node, cpus[worker].cluster}].push_back(worker);
  }
  teams_ = std::vector<Team>(clusters.size());
  std::vector<unsigned> package_of;
  std::uint64_t placed = 0;
  for (const auto& [place, workers] : clusters) {
    const std::size_t team = package_of.size();
    package_of.push_back(std::get<0>(place));
    teams_[team].positions = {placed, placed + workers.size()};
    placed += workers.size();
    for (const std::size_t worker : workers) team_of_[worker] = team;
  }
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    std::vector<std::size_t>& helps = teams_[team].helps;
    for (std::size_t step = 0; step < teams_.size(); ++step) {
      helps.push_back((team + step) % teams_.size());
    }
    std::ranges::stable_partition(
        helps, [&](std::size_t other) { return package_of[other] == package_of[team]; });
  }
}

IndexRange Dealer::share(const Team& team, std::uint64_t count) const {
  const Partition per_worker = split_evenly({0, count}, team_of_.size());
  return {per_worker.boundary(team.positions.begin), per_worker.boundary(team.positions.end)};
}

Dealer::Party::~Party() {
  if (++dealer.left_ < dealer.parties_) return;
  for (Team& team : dealer.teams_) team.taken.store(0, std::memory_order_relaxed);
  dealer.left_.store(0, std::memory_order_relaxed);
}

}  // namespace cubeprobe
