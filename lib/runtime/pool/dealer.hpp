// Distributes items of work over nested teams: package, then cluster, then worker.
//
// Each package gets a range of the items in proportion to its workers, and each cluster a part of
// that. So two loops over one array reach each part from the package that first touched it and so
// holds its pages. A cluster's workers take its items in turn, then steal from their package, then
// from the others, so that none waits for a slow core.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "lib/base/system.hpp"
#include "lib/machine/topology.hpp"
#include "lib/runtime/pool/doorbell.hpp"
#include "lib/runtime/pool/index_range.hpp"

namespace cubeprobe {

class Dealer : Immovable {
 public:
  // Worker i is on cpus[i], wrapping around. `parties` calls of `deal` make up one round.
  Dealer(std::span<const Cpu> cpus, std::size_t parties);

  // Calls `use` with some of the items below `count`, which all of a round's parties must agree on.
  // Between them they get each item once. A round begins only after the last has ended.
  template <typename Use>
  void deal(std::size_t worker, std::uint64_t count, Use use) {
    const Party party(*this);
    for (const std::size_t team : teams_[team_of_[worker % team_of_.size()]].helps) {
      const IndexRange items = share(teams_[team], count);
      std::atomic<std::uint64_t>& taken = teams_[team].taken;
      while (taken.load(std::memory_order_relaxed) < items.size()) {
        const std::uint64_t next = taken.fetch_add(1, std::memory_order_relaxed);
        if (next < items.size()) use(items.begin + next);
      }
    }
  }

 private:
  struct Team {
    alignas(false_sharing_bytes) std::atomic<std::uint64_t> taken{0};
    alignas(false_sharing_bytes) IndexRange positions;  // Among all workers, sorted by team.
    std::vector<std::size_t> helps;                     // This team, its package, the rest.
  };
  // The last party to leave, even by an exception, resets the counters for the next round.
  struct Party : Immovable {
    explicit Party(Dealer& joined) : dealer(joined) {}
    ~Party();
    Dealer& dealer;
  };

  [[nodiscard]] IndexRange share(const Team& team, std::uint64_t count) const;

  std::vector<Team> teams_;
  std::vector<std::size_t> team_of_;
  std::size_t parties_;
  alignas(false_sharing_bytes) std::atomic<std::size_t> left_{0};
};

}  // namespace cubeprobe
