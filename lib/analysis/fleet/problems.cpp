#include "lib/analysis/fleet/problems.hpp"

#include <algorithm>

namespace cubeprobe::fleet {

void NodeProblems::add(const std::string& host, Health health, std::string reason, double weight) {
  std::vector<NodeProblem>& problems = problems_[host];
  if (std::ranges::count(problems, reason, &NodeProblem::reason) > 0) return;
  const std::pair severity(health, weight);
  problems.insert(
      std::ranges::upper_bound(problems, severity, std::greater{}, &NodeProblem::severity),
      {severity, std::move(reason)});
}

void NodeProblems::apply_to(std::vector<NodeVerdict>& nodes) const {
  for (NodeVerdict& node : nodes) {
    if (!problems_.contains(node.host)) continue;
    node.health = problems_.at(node.host).front().severity.first;
    for (const NodeProblem& problem : problems_.at(node.host))
      node.reasons.push_back(problem.reason);
  }
  std::ranges::sort(nodes, {}, &NodeVerdict::host);
  std::ranges::stable_sort(nodes, std::greater{}, [&](const NodeVerdict& node) {
    return node.health == Health::ok ? std::pair(Health::ok, 0.0)
                                     : problems_.at(node.host).front().severity;
  });
}

}  // namespace cubeprobe::fleet
