#include "lib/fleet/charges.hpp"

#include <algorithm>

namespace cubeprobe {

void Charges::add(const std::string& host, Health health, std::string reason, double weight) {
  std::vector<Charge>& charges = charges_[host];
  if (std::ranges::count(charges, reason, &Charge::reason) > 0) return;
  const std::pair gravity(health, weight);
  charges.insert(std::ranges::upper_bound(charges, gravity, std::greater{}, &Charge::gravity),
                 {gravity, std::move(reason)});
}

void Charges::sentence(std::vector<NodeVerdict>& nodes) const {
  for (NodeVerdict& node : nodes) {
    if (!charges_.contains(node.host)) continue;
    node.health = charges_.at(node.host).front().gravity.first;
    for (const Charge& charge : charges_.at(node.host)) node.reasons.push_back(charge.reason);
  }
  std::ranges::sort(nodes, {}, &NodeVerdict::host);
  std::ranges::stable_sort(nodes, std::greater{}, [&](const NodeVerdict& node) {
    return node.health == Health::ok ? std::pair(Health::ok, 0.0)
                                     : charges_.at(node.host).front().gravity;
  });
}

}  // namespace cubeprobe
