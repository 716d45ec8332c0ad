#include "lib/analysis/diff.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "lib/analysis/observations/matching.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe {
namespace {

// More than the gate's settings, since the sides may differ in anything.
NamedValues everything_about(const Run& run) {
  const Report& report = *run.report;
  NamedValues found = run.settings;
  found["host"] = run.host;
  found["method"] = std::to_string(run.method);
  for (const DeviceHardware& device : run.hardware) found[device.id + " model"] = device.model();
  for (const DeviceReport& device : report.devices) {
    found[device.id + " size"] = device_facts(device);
    if (device.gpu) continue;
    found["cpu caches"] = cache_facts(device.machine.topology.cpus, false) + "; " +
                          cache_facts(device.machine.topology.cpus, true);
    found["cpu SIMD"] = joined(device.simd_targets);
  }
  for (const auto& [key, value] : report.config) {
    const auto* const bytes = key == "size" ? std::get_if<std::uint64_t>(&value) : nullptr;
    found["--" + key] = bytes == nullptr ? option_text(value) : format_size(*bytes);
  }
  for (const auto& [key, value] : run.labels) found["label " + key] = value;
  std::set<std::string> ids;
  for (const Finding& finding : run.findings) ids.insert(finding.id);
  found["findings"] = ids.empty() ? "none" : joined(ids);
  return found;
}

std::vector<DifferingSetting> differences_between(std::span<const std::vector<Run>> sides) {
  std::vector<NamedValues> all;
  for (const std::vector<Run>& runs : sides) all.push_back(everything_about(newest<Run>(runs)));
  std::vector<const NamedValues*> each;
  for (const NamedValues& values : all) each.push_back(&values);
  std::vector<DifferingSetting> settings = differing_settings(each);
  std::ranges::stable_partition(
      settings, [](const DifferingSetting& setting) { return !setting.name.starts_with("--"); });
  return settings;
}

Runs like_the_newest(std::span<const Run> runs) {
  const Run& latest = newest(runs);
  Runs alike = comparable_runs(addresses_of(runs), latest);
  std::erase_if(alike,
                [&](const Run* run) { return !is_same_size(run->hardware, latest.hardware); });
  return alike;
}

void add_caveat(std::vector<Caveat>& caveats, Caveat::Kind kind, std::size_t side,
                const Quantity& result, Doubts doubts = {}) {
  auto known = std::ranges::find_if(
      caveats, [&](const Caveat& each) { return each.kind == kind && each.side == side; });
  if (known == caveats.end()) known = caveats.insert(known, Caveat{kind, side});
  known->results.push_back(result.name);
  known->doubts.add(doubts);
}

// The median of one side's values, unless they mean something other than `first` does. In a guest
// it is of the first side's `placement`, if this side has runs there.
std::optional<double> value_beside(const Observation& first,
                                   const std::optional<HostPlacement>& placement,
                                   const ObservationTable& table, std::size_t side,
                                   std::vector<Caveat>& caveats) {
  using enum Caveat::Kind;
  const Observation& own = *table.latest(first.id);
  if (own.unit != first.unit || own.version != first.version) {
    add_caveat(caveats, other_version, side, own);
    return std::nullopt;
  }
  if (table.column(first).count(Standing::other_work) > 0)
    add_caveat(caveats, other_footprint, side, own);
  Column column = table.column(own);
  if (placement && column.knows_placements()) {
    const bool has_it = column.in_placement(placement).count(Standing::trusted) > 0;
    if (!has_it) add_caveat(caveats, other_placement, side, own);
    column = column.in_placement(has_it ? *placement : column.placements().front());
    if (column.count(Standing::set_aside) > 0) add_caveat(caveats, one_placement, side, own);
  }
  const bool has_trusted = column.count(Standing::trusted) > 0;
  if (!column.doubts().empty())
    add_caveat(caveats, has_trusted ? partly_doubted : doubted, side, own, column.doubts());
  return stats::quantile(has_trusted ? column.trusted_values() : column.comparable_values(), 0.5);
}

std::optional<SharedResult> shared_result(const ResultId& id,
                                          std::span<const ObservationTable> tables,
                                          std::vector<Caveat>& caveats) {
  std::vector<std::size_t> holders;
  for (std::size_t at = 0; at < tables.size(); ++at) {
    const Observation* const seen = tables[at].latest(id);
    if (seen != nullptr && !seen->no_figure) holders.push_back(at);
  }
  if (holders.empty()) return std::nullopt;
  const Observation& first = *tables[holders.front()].latest(id);
  if (holders.size() == 1) {
    add_caveat(caveats, Caveat::Kind::only_here, holders.front(), first);
    return std::nullopt;
  }
  SharedResult shared{first};
  shared.values.resize(tables.size());
  const std::vector<HostPlacement> placements = tables[holders.front()].column(first).placements();
  const auto placement = placements.empty() ? std::nullopt : std::optional(placements.front());
  for (const std::size_t at : holders)
    shared.values[at] = value_beside(first, placement, tables[at], at, caveats);
  const std::optional<double> base = shared.values.front();
  for (const std::optional<double>& value : shared.values)
    shared.ratios.push_back(value && base ? std::optional(*value / *base) : std::nullopt);
  if (std::ranges::count_if(shared.values, [](auto value) { return value.has_value(); }) < 2)
    return std::nullopt;
  return shared;
}

}  // namespace

std::string letter_of(std::size_t side) {
  return {static_cast<char>('A' + side)};
}

SideBySide side_by_side(std::vector<Side> sides) {
  for (Side& side : std::span(sides).subspan(1)) {
    for (Report& report : side.reports)
      report = numbered_as_in(sides.front().reports, std::move(report));
  }
  SideBySide compared{.sides = std::move(sides)};
  std::vector<std::vector<Run>> runs;
  std::vector<ObservationTable> tables;
  for (const Side& side : compared.sides) {
    tables.emplace_back(like_the_newest(runs.emplace_back(runs_of(side.reports))));
    compared.reports_used.push_back(tables.back().runs().size());
    std::set<std::string> named;
    for (const Run& run : runs.back()) {
      for (const Finding& finding : run.findings) {
        if (finding.severity == Severity::fault && named.insert(finding.id).second)
          compared.faults.emplace_back(tables.size() - 1, finding);
      }
    }
  }
  std::set<ResultId> seen;
  for (const ObservationTable& table : tables) {
    for (const ResultId& id : table.ids()) {
      if (!seen.insert(id).second) continue;
      if (auto shared = shared_result(id, tables, compared.caveats))
        compared.results.push_back(*std::move(shared));
    }
  }
  std::ranges::stable_sort(compared.results, {}, [](const SharedResult& result) {
    return result.ratios[1].value_or(std::numeric_limits<double>::max());
  });
  compared.settings = differences_between(runs);
  return compared;
}

}  // namespace cubeprobe
