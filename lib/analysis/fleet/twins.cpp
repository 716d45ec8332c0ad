#include "lib/analysis/fleet/twins.hpp"

#include <algorithm>
#include <utility>

#include "lib/report/fingerprint.hpp"

namespace cubeprobe::fleet {
namespace {

Bytes memory_of_node(const Run* node) {
  return node->hardware.front().memory;
}

// A node with the most common amount of hardware. A tie goes to the larger amount.
const Run* usual_node(const Runs& nodes) {
  std::map<std::vector<std::uint64_t>, Runs> by_size;
  for (const Run* const node : nodes) {
    std::vector<std::uint64_t> size{node->hardware.size()};
    for (const DeviceHardware& each : node->hardware) {
      size.insert(size.end(),
                  {each.workers, each.usable_cpus, each.installed_cpus, each.multiprocessors,
                   nominal_memory(each.memory), each.numa_nodes, each.simd_features.size()});
    }
    by_size[size].push_back(node);
  }
  Runs commonest;
  for (const auto& [size, alike] : by_size) {
    if (alike.size() >= commonest.size()) commonest = alike;
  }
  std::ranges::stable_sort(commonest, {}, memory_of_node);
  return commonest[commonest.size() / 2];
}

// A node with no GPU may have lost it, so it joins the most common kind that matches otherwise.
std::map<RunKind, Runs> by_kind(const Runs& nodes, const std::string& group_label) {
  std::map<RunKind, Runs> kinds;
  for (const Run* const node : nodes) kinds[kind_of(*node, group_label)].push_back(node);
  for (auto& [kind, bare] : kinds) {
    if (!kind.gpus.empty()) continue;
    Runs* commonest = nullptr;
    for (auto other = kinds.upper_bound(kind); other != kinds.end(); ++other) {
      RunKind stripped = other->first;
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

Runs Twins::all() const {
  Runs nodes = typical;
  for (const Runs* const more : {&with_less, &richer})
    nodes.insert(nodes.end(), more->begin(), more->end());
  return nodes;
}

std::vector<Twins> find_twins(const Runs& nodes, const std::string& group_label) {
  std::vector<Twins> sets;
  for (auto& [kind, rest] : by_kind(nodes, group_label)) {
    while (!rest.empty()) {
      const Run* const usual = usual_node(rest);
      Twins& twins = sets.emplace_back(Twins{kind_of(*usual, group_label), usual});
      for (const Run* const node : std::exchange(rest, {})) {
        if (!shortfalls(twins.usual->hardware, node->hardware).empty()) {
          twins.with_less.push_back(node);
        } else {
          (shortfalls(node->hardware, twins.usual->hardware).empty() ? twins.typical : rest)
              .push_back(node);
        }
      }
      const auto same_devices = [&](const Run* node) {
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
