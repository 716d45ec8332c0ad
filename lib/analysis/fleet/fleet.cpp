#include "lib/analysis/fleet/fleet.hpp"

#include <algorithm>

namespace cubeprobe::fleet {
namespace {

std::set<gate::Verdict> verdicts_in(const Fleet& fleet) {
  // A damaged file may be the report of a faulty node.
  std::set verdicts{fleet.damaged.empty() && fleet.problem.empty() && fleet.error.empty()
                        ? gate::Verdict::pass
                        : gate::Verdict::inconclusive};
  for (const NodeVerdict& node : fleet.nodes) verdicts.insert(verdict_of(node.health()));
  return verdicts;
}

}  // namespace

gate::Verdict verdict_of(Health health) {
  if (health >= Health::stale) return gate::Verdict::regression;
  if (health == Health::not_comparable) return gate::Verdict::not_comparable;
  return health == Health::ok ? gate::Verdict::pass : gate::Verdict::inconclusive;
}

bool Group::has_comparisons() const {
  return std::ranges::any_of(results, [](const Distribution& result) {
    return !result.limits.empty() && result.limits.front().against != Against::floor;
  });
}

void NodeVerdict::add(Problem problem) {
  const auto place =
      std::ranges::upper_bound(problems, problem.severity(), std::greater{}, &Problem::severity);
  problems.insert(place, std::move(problem));
}

std::size_t Fleet::count(Health health) const {
  return static_cast<std::size_t>(std::ranges::count(nodes, health, &NodeVerdict::health));
}

gate::Verdict Fleet::verdict() const {
  return *verdicts_in(*this).rbegin();
}

ExitCode Fleet::exit_code() const {
  return gate::exit_code_of(verdicts_in(*this), allowed);
}

}  // namespace cubeprobe::fleet
