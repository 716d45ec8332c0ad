#include "lib/analysis/fleet/versions.hpp"

#include <algorithm>

namespace cubeprobe::fleet {
namespace {

std::map<unsigned, std::size_t> count_versions(const Nodes& nodes, const std::string& id) {
  std::map<unsigned, std::size_t> counts;
  for (const Node* const node : nodes) {
    if (const NodeFigure* const figure = node->find(id)) ++counts[figure->version];
  }
  return counts;
}

}  // namespace

std::optional<unsigned> usual_version(const Nodes& nodes, const std::string& id) {
  const std::map<unsigned, std::size_t> counts = count_versions(nodes, id);
  if (counts.empty()) return std::nullopt;
  const auto rank = [](const auto& each) { return std::pair(each.second, each.first); };
  return std::ranges::max_element(counts, {}, rank)->first;
}

Nodes without_other_versions(Nodes nodes, const std::string& id, unsigned version) {
  std::erase_if(nodes, [&](const Node* node) {
    const NodeFigure* const figure = node->find(id);
    return figure != nullptr && figure->version != version;
  });
  return nodes;
}

MixedVersions mixed_versions(const Nodes& nodes, const Nodes& baseline,
                             std::span<const std::string> ids) {
  MixedVersions mixed;
  for (const std::string& id : ids) {
    const std::map<unsigned, std::size_t> now = count_versions(nodes, id);
    const std::map<unsigned, std::size_t> before = count_versions(baseline, id);
    if (now.empty()) continue;
    unsigned latest = now.rbegin()->first;
    if (now.size() == 1 && (before.empty() || before.contains(latest))) continue;
    if (!before.empty()) {
      latest = std::max(latest, before.rbegin()->first);
      mixed.older_baseline = mixed.older_baseline || !before.contains(latest);
    }
    mixed.results.push_back(id);
    for (const Node* const node : nodes) {
      const NodeFigure* const figure = node->find(id);
      if (figure != nullptr && figure->version < latest) mixed.older_hosts.insert(node->host);
    }
  }
  return mixed;
}

}  // namespace cubeprobe::fleet
