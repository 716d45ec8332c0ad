#include "lib/report/host_placement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cubeprobe {
namespace {

double distance_between(const HostPlacement& one, const HostPlacement& other) {
  return one.shares_cores == other.shares_cores ? std::abs(std::log(one.latency / other.latency))
                                                : HUGE_VAL;
}

}  // namespace

bool are_alike(const HostPlacement& one, const HostPlacement& other) {
  return distance_between(one, other) < std::numbers::ln2;
}

std::size_t PlacementGroups::add(const HostPlacement& placement) {
  auto nearest = std::ranges::min_element(
      groups_, {}, [&](const Group& group) { return distance_between(group.mean, placement); });
  if (nearest == groups_.end() || !are_alike(nearest->mean, placement))
    nearest = groups_.insert(groups_.end(), {placement});
  nearest->mean.latency *=
      std::pow(placement.latency / nearest->mean.latency, 1 / ++nearest->count);
  return static_cast<std::size_t>(nearest - groups_.begin());
}

std::vector<HostPlacement> PlacementGroups::commonest_first() const {
  std::vector<Group> sorted = groups_;
  std::ranges::stable_sort(sorted, std::greater{}, &Group::count);
  std::vector<HostPlacement> means;
  for (const Group& group : sorted) means.push_back(group.mean);
  return means;
}

}  // namespace cubeprobe
