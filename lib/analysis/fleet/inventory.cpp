#include "lib/analysis/fleet/inventory.hpp"

#include <algorithm>

#include "lib/analysis/fleet/causes.hpp"
#include "lib/analysis/fleet/group_judge.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/timestamp.hpp"

namespace cubeprobe::fleet {
namespace {

Seconds age_of(const std::string& created_at, const Expectations& expected) {
  return Seconds(expected.now - parse_timestamp(created_at));
}

bool is_too_old(const std::string& created_at, const Expectations& expected) {
  return expected.max_age && age_of(created_at, expected) > *expected.max_age;
}

// Records any problem with the report as a whole. False if it is too old to judge, or lacks its
// GPUs.
bool can_be_judged(const Node& node, const Expectations& expected, NodeProblems& problems) {
  const Seconds age = age_of(node.created_at, expected);
  if (age < -std::chrono::hours(1)) {
    problems.add(node.host, Health::inconclusive,
                 fmt::format("its report is dated {} ahead, and would hide newer ones; remove it",
                             format_age(-age)));
  }
  if (!is_too_old(node.created_at, expected)) {
    if (const auto& fault = node.soak_fault) {
      problems.add(node.host, Health::failed, fmt::format("it failed its soak ({})", *fault));
    } else if (const auto counted = health::counted_fault(node.findings)) {
      problems.add(node.host, Health::degraded, fmt::format("it has a fault ({})", counted->id));
    }
    if (node.driver_problem) problems.add(node.host, Health::inconclusive, *node.driver_problem);
    return !node.driver_problem;
  }
  problems.add(node.host, Health::stale,
               fmt::format("its newest report is {} old", format_age(age)), age.count());
  return false;
}

std::vector<std::optional<double>> leading_values(const Node& node, const Group& group) {
  std::vector<std::optional<double>> values;
  for (const Distribution& result : group.leading_results()) {
    const NodeFigure* const figure = node.find(result.id);
    const bool has = figure != nullptr && figure->is_ok() && figure->unit == result.unit;
    values.push_back(has ? std::optional(figure->value) : std::nullopt);
  }
  return values;
}

// The status of a host with no current report, and the reason. `of_check` is set for a check's
// verdict.
std::pair<Health, std::string> problem_of(const RollEntry& entry, std::optional<Health> of_check) {
  if (of_check) return {*of_check, "its last check said: " + entry.reason};
  return {entry.status == NodeOutcome::inconclusive ? Health::inconclusive : Health::missing,
          entry.reason.empty() ? fmt::format("its last report, {}, is gone or damaged", entry.file)
                               : "in the last fleet run, " + entry.reason};
}

Tests count_tests(std::span<const Twins> sets) {
  Tests tests{0, 0};
  for (const Twins& twins : sets) {
    const auto results = std::max<std::size_t>(
        static_cast<std::size_t>(std::ranges::count_if(twins.usual->figures, &NodeFigure::is_ok)),
        1);
    tests.of_groups += results;
    tests.of_nodes += results * twins.typical.size();
  }
  return tests;
}

}  // namespace

void FleetInventory::add(Node node) {
  Node& newest = nodes_[node.host];
  if (newest.created_at <= node.created_at) newest = std::move(node);
}

void FleetInventory::add(const Roll& roll) {
  if (last_roll_.created_at <= roll.created_at)
    last_roll_ = {.created_at = roll.created_at, .problem = roll.problem};
  for (const RollEntry& entry : roll.nodes) {
    RollRecord& newest = roll_records_[entry.host];
    if (newest.created_at <= roll.created_at) newest = {roll.created_at, entry};
  }
}

void FleetInventory::add(const gate::Comparison& check) {
  const Health health = check.lost_hardware.empty() ? Health::inconclusive : Health::degraded;
  RollRecord& newest = roll_records_[check.host];
  if (newest.created_at > check.created_at) return;
  newest = {check.created_at, {check.host, NodeOutcome::inconclusive, check.summary()}, health};
}

std::map<std::string, std::string> FleetInventory::units() const {
  std::map<std::string, std::string> found;
  for (const auto& [host, node] : nodes_) {
    for (const NodeFigure& figure : node.figures) found.try_emplace(figure.id, figure.unit);
  }
  return found;
}

std::map<std::string, FleetInventory::Host> FleetInventory::hosts(
    const Expectations& expected) const {
  HostIndex names;
  for (const auto& [name, node] : nodes_) names.add(name);
  for (const auto& [name, record] : roll_records_) names.add(name);
  HostIndex wanted;
  for (const std::string& name : expected.hosts.names) wanted.add(name);
  std::map<std::string, Host> found;
  for (const auto& [name, node] : nodes_) {
    const Node*& newest = found[names.key_of(name)].node;
    if (newest == nullptr || newest->created_at <= node.created_at) newest = &node;
  }
  for (const auto& [name, record] : roll_records_) {
    // A host that has since been retired must not stay missing for ever.
    const bool retired =
        !found.contains(names.key_of(name)) &&
        (is_too_old(record.created_at, expected) ||
         (!expected.hosts.names.empty() && !wanted.has(name) && !wanted.has(record.entry.label)));
    if (retired) continue;
    const RollRecord*& newest = found[names.key_of(name)].record;
    if (newest == nullptr || newest->created_at <= record.created_at) newest = &record;
  }
  return found;
}

const FleetInventory::RollRecord* FleetInventory::absence_of(const Host& host) {
  if (host.record == nullptr) return nullptr;
  const RollEntry& entry = host.record->entry;
  if (host.node == nullptr) return host.record;
  const std::string& newest = host.node->created_at;
  const bool answered = entry.status != NodeOutcome::inconclusive && !entry.reported_at.empty() &&
                        newest >= entry.reported_at;
  return answered || newest > host.record->created_at ? nullptr : host.record;
}

Fleet FleetInventory::judge(const Expectations& expected) const {
  Fleet fleet{.created_at = format_timestamp(expected.now),
              .damaged = damaged_,
              .allowed = expected.rules.allowed};
  if (!last_roll_.problem.empty() && !is_too_old(last_roll_.created_at, expected))
    fleet.problem = last_roll_.problem;
  NodeProblems problems;
  HostIndex known;
  Nodes current;
  const auto add_absent = [&](const std::string& host, Health health, const std::string& reason) {
    fleet.nodes.push_back({host});
    problems.add(host, health, reason);
    known.add(host);
  };
  for (const auto& [key, host] : hosts(expected)) {
    if (host.record != nullptr) known.add(host.record->entry.label);
    if (const RollRecord* const record = absence_of(host)) {
      const auto [health, reason] = problem_of(record->entry, record->of_check);
      add_absent(record->entry.host, health, reason);
      continue;
    }
    if (host.node == nullptr) continue;
    known.add(host.node->host);
    if (can_be_judged(*host.node, expected, problems)) {
      current.push_back(host.node);
    } else {
      fleet.nodes.push_back({.host = host.node->host, .created_at = host.node->created_at});
    }
  }
  for (const auto& [host, absence] : absent_hosts(expected.hosts, known)) {
    if (absence == Absence::doubtful_name) throw UsageError("{}", expected.hosts.doubts.at(host));
    fleet.nodes.push_back({host});
    if (absence == Absence::shared_name) {
      problems.add(host, Health::inconclusive,
                   "a report with no domain may be of it or of another");
    } else {
      problems.add(host, Health::missing, "it has no report");
    }
  }

  const std::vector<Twins> sets = find_twins(current);
  const FleetContext context{expected.rules, expected.baseline, count_tests(sets), problems,
                             fleet.outliers};
  for (const Twins& twins : sets) {
    fleet.groups.push_back(judge_group(twins, fleet.groups.size() + 1, context));
    for (const Node* const node : twins.all()) {
      fleet.nodes.push_back({.host = node->host,
                             .group = fleet.groups.size(),
                             .created_at = node->created_at,
                             .values = leading_values(*node, fleet.groups.back())});
    }
  }
  problems.apply_to(fleet.nodes);
  add_likely_causes(fleet, sets);
  std::ranges::stable_sort(fleet.outliers, std::greater{}, &Outlier::severity);
  return fleet;
}

}  // namespace cubeprobe::fleet
