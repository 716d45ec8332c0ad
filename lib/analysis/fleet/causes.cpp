#include "lib/analysis/fleet/causes.hpp"

#include "lib/analysis/health/findings.hpp"

namespace cubeprobe::fleet {
namespace {

bool could_explain(const Finding& finding, const Node& node, Health state,
                   const std::set<std::string>& slow_results) {
  if (state != Health::slow) return finding.severity != Severity::note;
  return std::ranges::any_of(node.figures, [&](const NodeFigure& figure) {
    return slow_results.contains(figure.id) &&
           health::could_slow(finding, figure.id, figure.core_bound);
  });
}

}  // namespace

void add_likely_causes(Fleet& fleet, std::span<const Twins> groups) {
  std::map<std::string, NodeVerdict*> at_fault;
  for (NodeVerdict& verdict : fleet.nodes) {
    if (verdict.health >= Health::slow) at_fault[verdict.host] = &verdict;
  }
  std::map<std::string, std::set<std::string>> slow_results;
  for (const Outlier& outlier : fleet.outliers) slow_results[outlier.host].insert(outlier.id);
  for (const Twins& twins : groups) {
    health::FindingCounts usual;
    for (const Node* const node : twins.all()) {
      if (!at_fault.contains(node->host)) usual.add(node->findings);
    }
    for (const Node* const node : twins.all()) {
      if (!at_fault.contains(node->host)) continue;
      NodeVerdict& verdict = *at_fault.at(node->host);
      for (const Finding& finding : node->findings) {
        if (could_explain(finding, *node, verdict.health, slow_results[node->host]) &&
            !usual.most_have(finding))
          verdict.findings.push_back(finding);
      }
    }
  }
}

}  // namespace cubeprobe::fleet
