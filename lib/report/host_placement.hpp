// Where a hypervisor has put a guest's vCPUs. Many hosts move them, between cores that share a
// cache and cores that don't, or onto the two threads of one core. A move can halve or double a
// figure of several workers, so only figures from alike placements are compared.
#pragma once

#include <vector>

#include "lib/base/units.hpp"

namespace cubeprobe {

// A guest can't ask where it is, so this is what it can measure on a sample of its pairs of vCPUs.
struct HostPlacement {
  Seconds latency{};          // Of a cache line from one vCPU to the other: the pairs' mean.
  bool shares_cores = false;  // In most pairs, the two vCPUs are threads of one core.

  bool operator==(const HostPlacement&) const = default;
};

// Within one placement the latency varies by half with the line's address and the cores that the
// host picked. Between a shared cache and separate ones it changes three- to fivefold.
bool are_alike(const HostPlacement& one, const HostPlacement& other);

// Placements that differ only in their latency become equal.
inline HostPlacement without_latency(HostPlacement placement) {
  return {Seconds(1), placement.shares_cores};
}

// A rate that differs by more than this factor is not put down to a placement without evidence.
inline constexpr double most_gain_of_a_move = 2.5;

// A guest of up to this many cores may lie behind one link to memory now, where few workers
// saturate it, and behind several a moment later. No sweep is sure to see both, so programs get
// every core.
inline constexpr std::size_t most_cores_on_one_link = 16;

// What a result measured in a placement other than its own.
struct PlacedValue {
  HostPlacement placement;
  double value = 0;
  double peak = 0;
};

// Sorts placements into groups of alike ones, numbered from 0 in order of first appearance.
class PlacementGroups {
 public:
  // Returns the number of the group that it joined.
  std::size_t add(const HostPlacement& placement);
  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  // The mean of a group's placements.
  [[nodiscard]] const HostPlacement& at(std::size_t group) const { return groups_.at(group).mean; }

  // The groups' means, from the largest group down. Equal ones keep their order.
  [[nodiscard]] std::vector<HostPlacement> commonest_first() const;

 private:
  struct Group {
    HostPlacement mean;
    double count = 0;
  };
  std::vector<Group> groups_;
};

}  // namespace cubeprobe
