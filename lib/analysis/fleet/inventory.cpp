#include "lib/analysis/fleet/inventory.hpp"

#include <algorithm>

#include "lib/analysis/fleet/group.hpp"
#include "lib/analysis/gate/blame.hpp"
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

// The back end whose driver kept the node's GPUs, which may be sound, from being measured.
const FailedBackend* driver_problem_of(const Run& node) {
  const auto found = std::ranges::find_if(node.failed_backends, [&](const FailedBackend& backend) {
    return backend.driver_problem &&
           std::ranges::any_of(node.results, [&](const Observation& seen) {
             return backend_of(seen.id.device) == backend.name;
           });
  });
  return found == node.failed_backends.end() ? nullptr : &*found;
}

// Adds the problems that a report shows without any twin.
void judge_alone(NodeVerdict& verdict, const Run& node, const Expectations& expected) {
  const Seconds age = age_of(node.created_at, expected);
  if (is_too_old(node.created_at, expected)) {
    verdict.add({Health::stale, ReportAge{age}, age.count()});
    return;
  }
  if (age < -std::chrono::hours(1)) verdict.add({Health::inconclusive, ReportAge{age}});
  if (const auto fault = health::decisive_fault(node.findings, node.is_soak)) {
    verdict.add(
        {node.is_soak ? Health::failed : Health::degraded, Fault{fault->id, node.is_soak}, 1});
  }
  const auto is_withheld = [](const Observation& seen) {
    return seen.no_figure && seen.no_figure->cause == Cause::withheld;
  };
  if (const auto gap = std::ranges::find_if(node.results, is_withheld);
      node.is_soak && gap != node.results.end())
    verdict.add(
        {Health::inconclusive, UnfinishedSoak{gap->no_figure.value_or(NoFigure{}).reason}, 100});
  if (const FailedBackend* const backend = driver_problem_of(node))
    verdict.add({Health::inconclusive, *backend});
}

Tests count_tests(std::span<const Twins> sets) {
  Tests tests{0, 0};
  for (const Twins& twins : sets) {
    const auto measured = std::ranges::count_if(
        twins.usual->results, [](const Observation& seen) { return !seen.no_figure; });
    const auto results = std::max<std::size_t>(static_cast<std::size_t>(measured), 1);
    tests.of_groups += results;
    tests.of_nodes += results * twins.typical.size();
  }
  return tests;
}

// Adds the group, its nodes with the findings that would explain their faults, and its outliers.
void add_group(Fleet& fleet, const Twins& twins, const Standards& standards,
               const Expectations& expected) {
  auto [group, verdicts] = judge_group(twins, fleet.groups.size() + 1, standards);
  fleet.groups.push_back(std::move(group));
  const Runs nodes = twins.all();
  Runs sound;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    judge_alone(verdicts[at], *nodes[at], expected);
    if (verdicts[at].health() < Health::slow) sound.push_back(nodes[at]);
  }
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    NodeVerdict& verdict = fleet.nodes.emplace_back(std::move(verdicts[at]));
    std::vector<Quantity> slow_results;
    for (const Problem& problem : verdict.problems) {
      if (problem.health != Health::slow) continue;
      slow_results.push_back(fleet.outliers.emplace_back(std::get<Outlier>(problem.why)));
    }
    verdict.findings =
        gate::likely_causes(*nodes[at], slow_results, verdict.health() > Health::slow, sound);
    // A fault is never left out, even if it explains nothing.
    for (const Finding& finding : nodes[at]->findings) {
      if (finding.severity == Severity::fault &&
          std::ranges::count(verdict.findings, finding.id, &Finding::id) == 0)
        verdict.findings.push_back(finding);
    }
  }
}

}  // namespace

Run node_of(const Report& report) {
  Run node = run_of(report);
  node.report = nullptr;
  std::erase_if(node.results, [](const Observation& seen) {
    return seen.kind == ResultKind::sensor || seen.id.is_users();
  });
  return node;
}

void FleetInventory::add(Run node) {
  Run& newest = nodes_[node.host];
  if (newest.created_at <= node.created_at) newest = std::move(node);
}

void FleetInventory::add(const Roll& roll) {
  if (last_roll_.created_at <= roll.created_at)
    last_roll_ = {.created_at = roll.created_at, .problem = roll.problem};
  for (const RollEntry& entry : roll.nodes) {
    RollRecord& newest = roll_records_[entry.host];
    const Health health =
        entry.status == NodeOutcome::inconclusive ? Health::inconclusive : Health::missing;
    if (newest.created_at <= roll.created_at)
      newest = {roll.created_at, entry, {health, MissedRun{entry}}};
  }
}

void FleetInventory::add(const BareVerdict& check) {
  const Health health =
      check.verdict == gate::Verdict::regression ? Health::degraded : Health::inconclusive;
  RollRecord& newest = roll_records_[check.host];
  if (newest.created_at > check.created_at) return;
  newest = {check.created_at,
            {check.host, NodeOutcome::inconclusive},
            {health, LastCheck{check.summary}}};
}

gate::ResultUnits FleetInventory::units() const {
  gate::ResultUnits found;
  for (const auto& [host, node] : nodes_) {
    for (const Observation& seen : node.results) found.try_emplace(seen.id, seen.unit);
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
    const Run*& newest = found[names.key_of(name)].node;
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
  HostIndex known;
  Runs current;
  for (const auto& [key, host] : hosts(expected)) {
    if (host.record != nullptr) known.add(host.record->entry.label);
    if (const RollRecord* const record = absence_of(host)) {
      known.add(record->entry.host);
      fleet.nodes.push_back({.host = record->entry.host, .problems = {record->problem}});
    } else if (const Run* const node = host.node) {
      known.add(node->host);
      if (is_too_old(node->created_at, expected) || driver_problem_of(*node) != nullptr) {
        fleet.nodes.push_back({.host = node->host, .created_at = node->created_at});
        judge_alone(fleet.nodes.back(), *node, expected);
      } else {
        current.push_back(node);
      }
    }
  }
  for (const auto& [host, silence] : absent_hosts(expected.hosts, known)) {
    if (silence == Silence::doubtful_name) throw UsageError("{}", expected.hosts.doubts.at(host));
    const bool shares_name = silence == Silence::shared_name;
    const Problem problem{shares_name ? Health::inconclusive : Health::missing,
                          NoReport{shares_name}};
    fleet.nodes.push_back({.host = host, .problems = {problem}});
  }

  const std::vector<Twins> sets = find_twins(current, expected.group_label);
  const Standards standards{expected.rules, expected.baseline, expected.group_label,
                            count_tests(sets)};
  for (const Twins& twins : sets) add_group(fleet, twins, standards, expected);
  std::ranges::sort(fleet.nodes, {}, &NodeVerdict::host);
  std::ranges::stable_sort(fleet.nodes, std::greater{}, [](const NodeVerdict& node) {
    return node.problems.empty() ? std::pair(Health::ok, 0.0) : node.problems.front().severity();
  });
  std::ranges::stable_sort(fleet.outliers, std::greater{}, &Outlier::severity);
  return fleet;
}

}  // namespace cubeprobe::fleet
