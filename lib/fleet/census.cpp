#include "lib/fleet/census.hpp"

#include <algorithm>

#include "lib/core/timestamp.hpp"
#include "lib/fleet/group_trial.hpp"
#include "lib/fleet/hosts.hpp"

namespace cubeprobe {
namespace {

// False if its report is too old to judge.
bool is_current(const Node& node, const Expectations& expected, Charges& charges) {
  if (!expected.max_age) return true;
  const Seconds age(expected.now - parse_timestamp(node.created_at));
  if (age < -std::chrono::hours(1)) {
    charges.add(
        node.host, Health::inconclusive,
        fmt::format("its report is dated {} ahead, so its age is unknown", format_age(-age)));
  }
  if (age <= *expected.max_age) return true;
  charges.add(node.host, Health::stale, fmt::format("its newest report is {} old", format_age(age)),
              age.count());
  return false;
}

Tests count_tests(std::span<const Twins> sets) {
  Tests tests{0, 0};
  for (const Twins& twins : sets) {
    const auto results = std::max<std::size_t>(
        static_cast<std::size_t>(std::ranges::count_if(twins.usual->figures, &NodeFigure::is_ok)),
        1);
    tests.of_groups += results;
    tests.of_nodes += results * twins.whole.size();
  }
  return tests;
}

}  // namespace

void Census::add(Node node) {
  Node& newest = nodes_[node.host];
  if (newest.created_at <= node.created_at) newest = std::move(node);
}

void Census::add(const Roll& roll) {
  for (const RollEntry& entry : roll.nodes) {
    Call& newest = calls_[entry.host];
    if (newest.created_at <= roll.created_at) newest = {roll.created_at, entry};
  }
}

std::map<std::string, std::string> Census::units() const {
  std::map<std::string, std::string> found;
  for (const auto& [host, node] : nodes_) {
    for (const NodeFigure& figure : node.figures) found.try_emplace(figure.id, figure.unit);
  }
  return found;
}

const RollEntry* Census::unanswered_call(const std::string& host) const {
  if (!calls_.contains(host)) return nullptr;
  const auto& [when, entry] = calls_.at(host);
  if (!nodes_.contains(host)) return &entry;
  const bool has_report = !entry.file.empty() && entry.status != Attendance::inconclusive;
  return has_report || nodes_.at(host).created_at > when ? nullptr : &entry;
}

Fleet Census::judge(const Expectations& expected) const {
  Fleet fleet{.created_at = format_timestamp(expected.now),
              .damaged = damaged_,
              .allowed = expected.rules.allowed};
  Charges charges;
  HostIndex known;
  Nodes current;
  for (const auto& [host, node] : nodes_) {
    if (unanswered_call(host) != nullptr) continue;
    known.add(host);
    if (is_current(node, expected, charges)) {
      current.push_back(&node);
    } else {
      fleet.nodes.push_back({.host = host, .created_at = node.created_at});
    }
  }
  const auto add_absent = [&](const std::string& host, Health health, const std::string& reason) {
    fleet.nodes.push_back({host});
    charges.add(host, health, reason);
    known.add(host);
  };
  for (const auto& [host, call] : calls_) {
    const RollEntry* const entry = unanswered_call(host);
    // A launcher may have known it by a shorter or longer name than it has for itself.
    if (entry == nullptr || (!nodes_.contains(host) && known.has(host))) continue;
    add_absent(host,
               entry->status == Attendance::inconclusive ? Health::inconclusive : Health::missing,
               entry->reason.empty() ? "its report is gone" : "in its last run, " + entry->reason);
  }
  for (const std::string& host : expected.hosts) {
    if (!known.has(host)) add_absent(host, Health::missing, "it has no report");
  }

  const std::vector<Twins> sets = find_twins(current);
  const Court court{expected.rules, expected.baseline, count_tests(sets), charges, fleet.outliers};
  for (const Twins& twins : sets) {
    fleet.groups.push_back(try_group(twins, fleet.groups.size() + 1, court));
    for (const Nodes* const nodes : {&twins.whole, &twins.lacking}) {
      for (const Node* const node : *nodes) {
        fleet.nodes.push_back(
            {.host = node->host, .group = fleet.groups.size(), .created_at = node->created_at});
      }
    }
  }
  charges.sentence(fleet.nodes);
  std::ranges::stable_sort(fleet.outliers, std::greater{}, &Outlier::gravity);
  return fleet;
}

}  // namespace cubeprobe
