#include "lib/analysis/observations/table.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe {
namespace {

// Arrays far larger than the caches give one rate, whatever their size.
bool is_same_work(const Observation& one, const Observation& other) {
  return one.unit == other.unit && one.higher_is_better == other.higher_is_better &&
         one.is_printed == other.is_printed &&
         (one.footprint_bytes == other.footprint_bytes ||
          (one.exceeds_cache && other.exceeds_cache));
}

Standing standing_of(const Observation& seen, const Observation& standard) {
  if (seen.version != standard.version) return Standing::other_version;
  if (seen.no_figure) return Standing::unmeasured;
  if (!standard.no_figure && !is_same_work(seen, standard)) return Standing::other_work;
  return seen.doubts.empty() ? Standing::trusted : Standing::doubted;
}

template <typename Share>
std::optional<double> median_share(const Column& column, Share share_of) {
  std::vector<double> known;
  for (const Entry& entry : column.entries) {
    if (!entry.has_figure()) continue;
    if (const std::optional<double> share = share_of(*entry.seen)) known.push_back(*share);
  }
  return known.empty() ? std::nullopt : std::optional(stats::quantile(std::move(known), 0.5));
}

}  // namespace

Absence Entry::absence(bool usually_measured) const {
  if (seen == nullptr) return usually_measured ? Absence::lost : Absence::none;
  if (!seen->no_figure) return Absence::none;
  const NoFigure& why = *seen->no_figure;
  if (why.failed()) return why.obstructed() ? Absence::obstructed : Absence::failed;
  if (!usually_measured || standing == Standing::other_version) return Absence::none;
  return why.obstructed() ? Absence::obstructed : Absence::lost;
}

std::size_t Column::count(Standing standing) const {
  return static_cast<std::size_t>(std::ranges::count(entries, standing, &Entry::standing));
}

const Entry* Column::last(Standing standing) const {
  const auto found =
      std::ranges::find(entries.rbegin(), entries.rend(), standing, &Entry::standing);
  return found == entries.rend() ? nullptr : &*found;
}

bool Column::has_figures() const {
  return std::ranges::any_of(entries, &Entry::has_figure);
}

bool Column::is_usually_measured() const {
  const auto lacks_it = [](const Entry& entry) { return entry.absence(true) >= Absence::lost; };
  const auto measured = std::ranges::count_if(entries, &Entry::has_figure);
  const auto obstructed = std::ranges::count(
      entries, Absence::obstructed, [](const Entry& entry) { return entry.absence(true); });
  return measured > std::ranges::count_if(entries, lacks_it) && measured >= obstructed;
}

std::vector<double> Column::trusted_values() const {
  std::vector<double> values;
  for (const Entry& entry : entries) {
    if (entry.standing == Standing::trusted) values.push_back(entry.value);
  }
  return values;
}

std::vector<double> Column::comparable_values() const {
  std::vector<double> values;
  for (const Entry& entry : entries) {
    if (entry.is_comparable()) values.push_back(entry.value);
  }
  return values;
}

Doubts Column::doubts() const {
  Doubts all;
  for (const Entry& entry : entries) {
    if (entry.is_comparable()) all.add(entry.doubts);
  }
  return all;
}

std::vector<HostPlacement> Column::placements() const {
  PlacementGroups groups;
  for (const Entry& entry : entries | std::views::reverse) {
    if (entry.standing != Standing::trusted) continue;
    if (const std::optional<HostPlacement>& own = entry.seen->placement) groups.add(*own);
  }
  return groups.commonest_first();
}

bool Column::knows_placements() const {
  const auto placed = std::ranges::count_if(entries, [](const Entry& entry) {
    return entry.standing == Standing::trusted && entry.seen->placement;
  });
  return placed > 0 && 2 * static_cast<std::size_t>(placed) >= count(Standing::trusted);
}

Column Column::in_placement(const std::optional<HostPlacement>& placement) const {
  Column narrowed = *this;
  for (Entry& entry : narrowed.entries) {
    if (!entry.is_comparable()) continue;
    const std::optional<HostPlacement>& own = entry.seen->placement;
    if (!(own && placement ? are_alike(*own, *placement) : own == placement))
      entry.standing = Standing::set_aside;
  }
  return narrowed;
}

std::vector<Column> Column::by_placement() const {
  std::vector<Column> columns;
  for (const HostPlacement& placement : placements()) columns.push_back(in_placement(placement));
  columns.push_back(in_placement(std::nullopt));
  std::ranges::stable_sort(columns, std::greater{},
                           [](const Column& each) { return each.count(Standing::trusted); });
  if (columns.size() > 1 && columns.back().count(Standing::trusted) == 0) columns.pop_back();
  return columns;
}

Column Column::on_one_worker() const {
  Column alone = *this;
  for (Entry& entry : alone.entries) {
    if (!entry.is_comparable()) continue;
    entry.value = entry.seen->on_one_worker.value_or(0);
    if (!entry.seen->on_one_worker) entry.standing = Standing::set_aside;
  }
  return alone;
}

void Column::require_huge_pages_of(const Column& reference) {
  const auto own = median_share(reference, [](const Observation& seen) { return seen.pages.huge; });
  const auto of_device =
      median_share(reference, [](const Observation& seen) { return seen.huge_share_of_device; });
  for (Entry& entry : entries) {
    if (!entry.is_comparable()) continue;
    const bool both_know = own && entry.seen->pages.huge;
    const auto has = both_know ? entry.seen->pages.huge : entry.seen->huge_share_of_device;
    const auto usual = both_know ? own : of_device;
    if (!has || !usual || !lacks_huge_pages(*has, *usual)) continue;
    entry.standing = Standing::doubted;
    entry.doubts.add(Doubt::wrong_pages);
  }
}

ObservationTable::ObservationTable(Runs runs) : runs_(std::move(runs)) {
  for (std::size_t row = 0; row < runs_.size(); ++row) {
    for (const Observation& seen : runs_[row]->results) {
      const auto [column, is_new] = by_id_.try_emplace(seen.id, runs_.size());
      if (is_new) ids_.push_back(seen.id);
      column->second[row] = &seen;
    }
  }
}

std::vector<const Observation*> ObservationTable::listed(const ResultId& id) const {
  if (!by_id_.contains(id)) return {};
  std::vector<const Observation*> found = by_id_.at(id);
  std::erase(found, nullptr);
  return found;
}

const Observation* ObservationTable::latest(const ResultId& id) const {
  const std::vector<const Observation*> all = listed(id);
  if (all.empty()) return nullptr;
  return *std::ranges::max_element(all.rbegin(), all.rend(), {}, [](const Observation* seen) {
    return std::pair(seen->version, !seen->no_figure);
  });
}

const Observation* ObservationTable::usual(const ResultId& id) const {
  std::map<unsigned, std::vector<const Observation*>> by_version;
  for (const Observation* const seen : listed(id)) by_version[seen->version].push_back(seen);
  std::vector<const Observation*> alike;
  for (const auto& [version, all] : by_version) {
    if (all.size() >= alike.size()) alike = all;
  }
  if (alike.empty()) return nullptr;
  const Observation* const any = alike.front();
  std::erase_if(alike, [](const Observation* seen) { return seen->no_figure.has_value(); });
  std::ranges::sort(alike, {}, [](const Observation* seen) {
    return std::tie(seen->unit, seen->higher_is_better, seen->footprint_bytes);
  });
  return alike.empty() ? any : alike[alike.size() / 2];
}

Column ObservationTable::column(const Observation& standard) const {
  Column column;
  const auto found = by_id_.find(standard.id);
  for (std::size_t row = 0; row < runs_.size(); ++row) {
    const Observation* const seen = found == by_id_.end() ? nullptr : found->second[row];
    column.entries.push_back(
        seen == nullptr ? Entry{runs_[row]}
                        : Entry{runs_[row], seen, standing_of(*seen, standard), seen->doubts});
  }
  return column;
}

std::vector<ResultId> ids_of_either(const ObservationTable& first, const ObservationTable& second) {
  std::vector<ResultId> ids = first.ids();
  const std::set known(ids.begin(), ids.end());
  std::ranges::copy_if(second.ids(), std::back_inserter(ids),
                       [&](const ResultId& id) { return !known.contains(id); });
  return ids;
}

std::vector<DifferingSetting> differing_settings(std::span<const NamedValues* const> of_runs) {
  std::set<std::string> names;
  for (const NamedValues* const settings : of_runs) {
    for (const auto& [name, value] : *settings) names.insert(name);
  }
  std::vector<DifferingSetting> differing;
  for (const std::string& name : names) {
    DifferingSetting setting{name};
    for (const NamedValues* const settings : of_runs) {
      setting.values.push_back(settings->contains(name) ? std::optional(settings->at(name))
                                                        : std::nullopt);
    }
    if (std::ranges::count(setting.values, setting.values.front()) < std::ssize(of_runs))
      differing.push_back(std::move(setting));
  }
  return differing;
}

std::vector<DifferingSetting> differing_settings(const Runs& runs) {
  std::vector<const NamedValues*> settings;
  for (const Run* const run : runs) settings.push_back(&run->settings);
  return differing_settings(settings);
}

std::vector<SettingChange> changes_in_last(std::span<const DifferingSetting> settings) {
  std::vector<SettingChange> changes;
  for (const auto& [name, values] : settings) {
    std::set<std::string> earlier;
    for (const auto& value : std::span(values).first(values.size() - 1)) {
      if (value) earlier.insert(*value);
    }
    const std::optional<std::string>& now = values.back();
    if (now && !earlier.empty() && !earlier.contains(*now))
      changes.push_back({name, joined(earlier, " or "), *now});
  }
  return changes;
}

}  // namespace cubeprobe
