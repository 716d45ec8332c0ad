#include "lib/analysis/fleet/group.hpp"

#include <algorithm>
#include <map>

#include "lib/analysis/fleet/placements.hpp"
#include "lib/analysis/observations/table.hpp"

namespace cubeprobe::fleet {
namespace {

using Because = CannotJudge::Because;

// A baseline's run without the --group-by label serves every group.
Runs matching_baseline(const Standards& standards, const Twins& twins) {
  Runs runs = comparable_runs(addresses_of(standards.baseline), *twins.usual);
  std::erase_if(runs, [&](const Run* run) {
    const std::string label = kind_of(*run, standards.group_label).label;
    return !label.empty() && label != twins.kind.label;
  });
  return nearest_in_size(runs, *twins.usual);
}

std::vector<SettingSplit> splits_in(const Runs& nodes) {
  std::vector<SettingSplit> found;
  for (const auto& [name, values] : differing_settings(nodes)) {
    std::map<std::string, std::vector<std::string>> hosts;
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      if (const auto& value = values[at]) hosts[*value].push_back(nodes[at]->host);
    }
    if (hosts.size() < 2) continue;
    SettingSplit& split = found.emplace_back(SettingSplit{name});
    for (auto& [value, holders] : hosts) split.values.push_back({value, std::move(holders)});
    std::ranges::stable_sort(split.values, std::greater{},
                             [](const SettingSplit::Value& each) { return each.hosts.size(); });
  }
  return found;
}

// Adds a node's shortfalls. False if it had only a part of its machine, so that its values say
// nothing.
bool judge_hardware(NodeVerdict& verdict, const Run& node, const Run& standard, Against against) {
  const auto [lost, withheld] = shortfalls(standard.hardware, node.hardware);
  if (!lost.empty()) verdict.add({Health::degraded, LessHardware{lost, against}});
  if (!withheld.empty()) verdict.add({Health::inconclusive, LessHardware{withheld, against}});
  return withheld.empty();
}

// One result in the group's nodes, in those of them with the usual hardware, and in the baseline.
struct Columns {
  Column all;
  Column typical;
  Column before;
};

Columns columns_of(const Observation& result, const ObservationTable& all,
                   const ObservationTable& typical, const ObservationTable& before) {
  Columns columns{all.column(result), typical.column(result), before.column(result)};
  for (Column* const column : {&columns.all, &columns.typical}) {
    column->require_huge_pages_of(columns.typical);
    column->require_huge_pages_of(columns.before);
  }
  columns.before.require_huge_pages_of(columns.before);
  return columns;
}

void note_versions(MixedVersions& mixed, const Observation& newest, const Columns& columns) {
  const auto version_of = [](const Entry& entry) {
    return entry.seen == nullptr ? 0 : entry.seen->version;
  };
  const auto is_older = [&](const Entry& entry) {
    return entry.seen != nullptr && entry.seen->version < newest.version;
  };
  const std::vector<Entry>& before = columns.before.entries;
  const bool older_baseline = std::ranges::any_of(before, is_older) &&
                              std::ranges::count(before, newest.version, version_of) == 0;
  const bool older_nodes = std::ranges::any_of(columns.all.entries, is_older);
  const bool baseline_has_theirs = std::ranges::any_of(before, [](const Entry& entry) {
    return entry.seen != nullptr && entry.standing != Standing::other_version;
  });
  const bool nodes_agree = columns.all.count(Standing::other_version) == 0;
  if ((nodes_agree && baseline_has_theirs) || (!older_baseline && !older_nodes)) return;
  mixed.results.push_back(newest);
  mixed.older_baseline = mixed.older_baseline || older_baseline;
  for (const Entry& entry : columns.all.entries) {
    if (is_older(entry)) mixed.older_hosts.insert(entry.run->host);
  }
}

// `expected_by` says who usually has the result, if anyone does.
std::optional<Problem> absence_problem(const Entry& entry, const Quantity& result,
                                       std::optional<Against> expected_by) {
  const Absence absence = entry.absence(expected_by.has_value());
  // A lost GPU is named once, by its address, and not for each of its results.
  const bool has_device =
      std::ranges::count(entry.run->hardware, result.id.device, &DeviceHardware::id) > 0;
  if (absence == Absence::none || (absence == Absence::lost && !has_device)) return std::nullopt;
  const NoValue why{result.name, entry.seen == nullptr ? std::nullopt : entry.seen->no_figure,
                    expected_by.value_or(Against::twins)};
  if (absence == Absence::failed) return Problem{Health::failed, why, 1};
  return Problem{absence == Absence::lost ? Health::degraded : Health::inconclusive, why, -1};
}

std::optional<Problem> value_problem(const Entry& entry, double value, const Distribution& result,
                                     std::size_t group) {
  const auto broken = std::ranges::find_if(
      result.limits, [&](const SlowLimit& limit) { return result.is_worse(value, limit.bound); });
  const bool is_slow = broken != result.limits.end();
  if (!is_slow && !(result.doubtful_from && result.is_worse(value, *result.doubtful_from)))
    return std::nullopt;
  const Outlier outlier{result, entry.run->host, group, value,
                        is_slow ? *broken : result.limits.front()};
  if (const Doubts nearby = entry.run->load_near(*entry.seen); !nearby.empty())
    return Problem{Health::inconclusive, UnconfirmedOutlier{outlier, nearby}, outlier.severity()};
  return Problem{is_slow ? Health::slow : Health::inconclusive, outlier, outlier.severity()};
}

// What the results have shown of one node so far.
struct NodeRecord {
  NodeVerdict verdict;
  bool has_whole_machine = true;
  bool has_common_version = false;
  DoubtedValues doubted;
  std::vector<std::string> maybe_moved;  // The results whose loss a placement may explain.
};

// A guest's value is held to the limits of its own placement. Outside the commonest one, or where
// the baseline has no run in it, its value on one worker is held to everyone's too.
void judge_value(NodeRecord& node, const Entry& entry, const PlacedLimits& limits,
                 std::size_t group) {
  const Observation& seen = *entry.seen;
  const Distribution& own = limits.of(seen);
  std::optional<Problem> problem = value_problem(entry, seen.value, own, group);
  if (const Distribution* const of_one = limits.on_one_worker();
      of_one != nullptr && seen.on_one_worker) {
    const auto alone = value_problem(entry, *seen.on_one_worker, *of_one, group);
    const auto* const outlier = problem ? std::get_if<Outlier>(&problem->why) : nullptr;
    if (!alone && outlier != nullptr && seen.placement &&
        limits.may_mix_placements(outlier->limit.against)) {
      node.maybe_moved.push_back(seen.name);
      return;
    }
    const bool needs_it = &own != &limits.usual() || (of_one->baseline && !own.baseline);
    if (alone && needs_it && (!problem || alone->health > problem->health)) problem = alone;
  }
  if (problem) node.verdict.add(*std::move(problem));
}

// Judges one result on every node, and returns its distribution if the usual nodes measured it.
std::optional<Distribution> judge_result(const Observation& usual, const Columns& columns,
                                         std::span<NodeRecord> nodes, std::size_t group,
                                         const Standards& standards) {
  std::optional<Against> expected_by;
  if (columns.before.is_usually_measured()) expected_by = Against::baseline;
  if (columns.typical.is_usually_measured()) expected_by = Against::twins;
  const PlacedLimits limits(usual, columns.typical, columns.before, standards.rules,
                            standards.tests);
  std::optional<Distribution> result;
  if (columns.typical.has_figures()) result = limits.usual();
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const Entry& entry = columns.all.entries[at];
    NodeRecord& node = nodes[at];
    auto problem = absence_problem(entry, usual, expected_by);
    if (problem && (node.has_whole_machine || problem->health == Health::failed))
      node.verdict.add(*std::move(problem));
    if (!entry.has_figure()) continue;
    node.has_common_version = true;
    if (!result || !node.has_whole_machine) continue;
    if (entry.standing == Standing::other_work) {
      node.verdict.add(
          {Health::not_comparable,
           OtherFootprint{usual.name, entry.seen->footprint_bytes, usual.footprint_bytes}});
    } else if (entry.standing == Standing::doubted) {
      node.doubted.results.push_back(usual.name);
      node.doubted.doubts.add(entry.doubts);
    } else {
      if (&limits.of(*entry.seen) == &limits.usual()) {
        result->values.push_back(entry.value);
      } else {
        ++result->in_other_placements;
      }
      judge_value(node, entry, limits, group);
    }
  }
  return result;
}

// The problems that all of a group's nodes share.
std::vector<Problem> shared_problems(const Group& group, std::vector<std::string> without_baseline,
                                     const Standards& standards) {
  std::vector<Problem> problems;
  const auto add_for = [&](Because because, std::vector<std::string> results) {
    if (!results.empty())
      problems.push_back({Health::inconclusive, CannotJudge{because, std::move(results)}});
  };
  add_for(Because::no_trusted_baseline, std::move(without_baseline));
  const bool has_unjudged = std::ranges::any_of(
      group.results, [](const Distribution& result) { return result.limits.empty(); });
  if (!group.has_comparisons() && (has_unjudged || group.results.empty())) {
    problems.push_back(
        {Health::inconclusive,
         CannotJudge{group.too_small ? Because::too_few_twins : Because::too_few_trusted_twins}});
  }
  if (!standards.baseline.empty() && group.baseline_reports == 0)
    problems.push_back({Health::not_comparable, CannotJudge{Because::not_in_baseline}});
  add_for(Because::many_are_far_better,
          names_where(group.results, &Distribution::many_are_far_better));
  add_for(Because::too_noisy, names_where(group.results, &Distribution::too_noisy));
  return problems;
}

std::vector<std::optional<double>> leading_values(const Run& node, const Group& group) {
  std::vector<std::optional<double>> values;
  for (const Distribution& result : group.leading_results()) {
    const Observation* const seen = node.find(result.id);
    const bool has = seen != nullptr && !seen->no_figure && seen->unit == result.unit;
    values.push_back(has ? std::optional(seen->value) : std::nullopt);
  }
  return values;
}

std::vector<NodeRecord> records_with_hardware(const Twins& twins, const Runs& baseline,
                                              std::size_t group) {
  std::vector<NodeRecord> records;
  for (const Run* const node : twins.all()) {
    NodeRecord& record = records.emplace_back(NodeRecord{{node->host, group, node->created_at}});
    record.has_whole_machine = judge_hardware(record.verdict, *node, *twins.usual, Against::twins);
    if (!baseline.empty()) {
      record.has_whole_machine &=
          judge_hardware(record.verdict, *twins.usual, *baseline.front(), Against::baseline);
    } else if (records.size() <= twins.typical.size() &&
               2 * twins.with_more >= twins.typical.size()) {
      record.verdict.add({Health::inconclusive, CannotJudge{Because::many_have_more_hardware}});
    }
  }
  return records;
}

void add_own_problems(NodeRecord& record) {
  NodeVerdict& node = record.verdict;
  // A node's doubts are listed before its group's problems, which they may have caused.
  constexpr double first_among_equals = 100;
  if (!record.doubted.results.empty())
    node.add({Health::inconclusive, record.doubted, first_among_equals});
  if (!record.maybe_moved.empty())
    node.add({Health::inconclusive, CannotJudge{Because::placement_unknown, record.maybe_moved}});
}

}  // namespace

JudgedGroup judge_group(const Twins& twins, std::size_t number, const Standards& standards) {
  const ObservationTable all(twins.all());
  const ObservationTable typical(twins.typical);
  const ObservationTable before(matching_baseline(standards, twins));
  Group group{.kind = twins.kind,
              .facts = twins.usual->facts,
              .nodes = all.runs().size(),
              .baseline_reports = before.runs().size(),
              .too_small = twins.typical.size() < fewest_twins,
              .larger_nodes = twins.with_more,
              .has_larger_nodes = !twins.richer.empty(),
              .differences = splits_in(all.runs())};
  std::vector<NodeRecord> records = records_with_hardware(twins, before.runs(), number);

  std::vector<std::string> without_baseline;
  for (const ResultId& id : ids_of_either(all, before)) {
    const Observation* usual = typical.usual(id);
    const Observation* newest = all.latest(id);
    if (usual == nullptr) usual = newest == nullptr ? before.usual(id) : newest;
    const Columns columns = columns_of(*usual, all, typical, before);
    if (newest != nullptr) {
      const Observation* const of_baseline = before.latest(id);
      const bool baseline_is_newer =
          of_baseline != nullptr && of_baseline->version > newest->version;
      note_versions(group.record_again, baseline_is_newer ? *of_baseline : *newest, columns);
    }
    auto result = judge_result(*usual, columns, records, number, standards);
    if (!result) continue;
    if (columns.before.has_figures() && columns.before.count(Standing::trusted) == 0)
      without_baseline.push_back(result->name);
    group.results.push_back(*std::move(result));
  }

  const std::vector<Problem> shared = shared_problems(group, without_baseline, standards);
  std::vector<NodeVerdict> nodes;
  for (NodeRecord& record : records) {
    NodeVerdict& node = record.verdict;
    add_own_problems(record);
    if (!group.record_again.results.empty() && !record.has_common_version)
      node.add({Health::not_comparable, CannotJudge{Because::no_common_version}});
    for (const Problem& problem : shared) node.add(problem);
    node.values = leading_values(*all.runs()[nodes.size()], group);
    nodes.push_back(std::move(node));
  }
  return {std::move(group), std::move(nodes)};
}

}  // namespace cubeprobe::fleet
