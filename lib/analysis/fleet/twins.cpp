#include "lib/analysis/fleet/twins.hpp"

#include <algorithm>
#include <utility>

#include "lib/report/fingerprint.hpp"

namespace cubeprobe::fleet {
namespace {

Bytes memory_of_node(const Node* node) {
  return node->hardware.front().memory;
}

// A node with the most common amount of hardware. A tie goes to the larger amount.
const Node* usual_node(const Nodes& nodes) {
  std::map<std::vector<std::uint64_t>, Nodes> by_size;
  for (const Node* const node : nodes) {
    std::vector<std::uint64_t> size{node->hardware.size()};
    for (const gate::DeviceHardware& each : node->hardware) {
      size.insert(size.end(),
                  {each.workers, each.usable_cpus, each.installed_cpus, each.multiprocessors,
                   nominal_memory(each.memory), each.numa_nodes, each.simd_features.size()});
    }
    by_size[size].push_back(node);
  }
  Nodes commonest;
  for (const auto& [size, alike] : by_size) {
    if (alike.size() >= commonest.size()) commonest = alike;
  }
  std::ranges::stable_sort(commonest, {}, memory_of_node);
  return commonest[commonest.size() / 2];
}

// A node with no GPU may have lost it, so it joins the most common kind that matches otherwise.
std::map<NodeKind, Nodes> by_kind(const Nodes& nodes) {
  std::map<NodeKind, Nodes> kinds;
  for (const Node* const node : nodes) kinds[node->kind].push_back(node);
  for (auto& [kind, bare] : kinds) {
    if (!kind.gpus.empty()) continue;
    Nodes* commonest = nullptr;
    for (auto other = kinds.upper_bound(kind); other != kinds.end(); ++other) {
      NodeKind stripped = other->first;
      stripped.gpus.clear();
      if (stripped != kind) break;
      if (commonest == nullptr || other->second.size() > commonest->size())
        commonest = &other->second;
    }
    if (commonest != nullptr)
      std::ranges::move(std::exchange(bare, {}), std::back_inserter(*commonest));
  }
  return kinds;
}

}  // namespace

Nodes Twins::all() const {
  Nodes nodes = typical;
  for (const Nodes* const more : {&with_less, &richer})
    nodes.insert(nodes.end(), more->begin(), more->end());
  return nodes;
}

std::vector<Twins> find_twins(const Nodes& nodes) {
  std::vector<Twins> sets;
  for (auto& [kind, rest] : by_kind(nodes)) {
    while (!rest.empty()) {
      Twins& twins = sets.emplace_back(Twins{usual_node(rest)});
      for (const Node* const node : std::exchange(rest, {})) {
        if (!gate::lost_hardware(twins.usual->hardware, node->hardware).empty()) {
          twins.with_less.push_back(node);
        } else {
          (gate::lost_hardware(node->hardware, twins.usual->hardware).empty() ? twins.typical
                                                                              : rest)
              .push_back(node);
        }
      }
      const auto same_devices = [&](const Node* node) {
        return node->hardware.size() == twins.usual->hardware.size();
      };
      twins.with_more = static_cast<std::size_t>(std::ranges::count_if(rest, same_devices));
      if (rest.size() < fewest_twins && twins.with_more == rest.size())
        twins.richer = std::exchange(rest, {});
    }
  }
  std::ranges::stable_sort(sets, std::greater{},
                           [](const Twins& twins) { return twins.all().size(); });
  return sets;
}

}  // namespace cubeprobe::fleet
