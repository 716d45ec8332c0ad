#include "lib/io/views/layout/result_tables.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

// A table cuts a longer list of CPUs short.
constexpr std::size_t longest_cpu_list = 11;

const Column& column_of(ResultField field) {
  static const std::vector<Column> columns{
      {"value", Role::value},           {"spread", Role::number, true},
      {"workers", Role::number},        {"CPUs"},
      {"of read", Role::number},        {"of bus", Role::number},
      {"clock", Role::number, true},    {"per cycle", Role::number, true},
      {"variant", Role::text, true},    {"saturates"},
      {"footprint", Role::number, true}};
  return columns.at(static_cast<std::size_t>(field));
}

// "busy". Empty if the figure has no doubt of its own.
std::string doubt_mark(const Figures& figures) {
  const auto* const first =
      std::ranges::find_if(all_doubts, [&](Doubt doubt) { return figures.doubts.has(doubt); });
  return first == all_doubts.end() ? ""
                                   : std::string(doubt_names.at(static_cast<std::size_t>(*first)));
}

std::string cell_of(const Result& result, ResultField field) {
  if (result.figures() == nullptr)
    return field == ResultField::value ? std::string(name_of(result.status())) : "";
  const Figures& figures = *result.figures();
  const Point& fastest = figures.fastest;
  switch (field) {
    case ResultField::value:
      return format_rate(fastest.value, result.unit);
    case ResultField::spread:
      // A doubt says more about a figure than the spread of its samples does.
      if (!figures.doubts.empty()) return doubt_mark(figures);
      return figures.sampling.spread ? fmt::format("±{:.1f}%", *figures.sampling.spread * 100) : "";
    case ResultField::workers:
      return std::to_string(fastest.workers);
    case ResultField::cpus: {
      std::string list = format_number_list(fastest.cpus);
      if (list.size() <= longest_cpu_list) return list;
      return list.substr(0, list.rfind(',', longest_cpu_list - 4) + 1) + "...";
    }
    case ResultField::of_read:
      return figures.read_ceiling
                 ? fmt::format("{:.0f}%", fastest.value / *figures.read_ceiling * 100)
                 : "";
    case ResultField::of_bus:
      return figures.bus_rate ? fmt::format("{:.0f}%", fastest.value / *figures.bus_rate * 100)
                              : "";
    case ResultField::clock:
      return figures.cores ? format_rate(figures.cores->clock_hz, "Hz") : "";
    case ResultField::per_cycle:
      return figures.cores ? fmt::format("{:.1f}", figures.cores->per_cycle(fastest.value)) : "";
    case ResultField::variant:
      return fastest.variant;
    case ResultField::saturates:
      if (figures.saturation_reached()) return fmt::format("at {}", figures.saturating().workers);
      return figures.shapes().size() > 1 ? "not yet" : "";
    case ResultField::footprint:
      break;
  }
  return result.footprint_bytes > 0 ? format_size(result.footprint_bytes) : "";
}

// Each cell is a value and its spread. A curve with no column of its own is left to its chart.
Table grid_table(std::span<const Result> group) {
  Table table{.columns = {{}}, .title = group.front().description.table};
  std::set<std::size_t> workers;
  for (const Result& result : group) {
    const Description& place = result.description;
    const Figures* const figures = result.figures();
    if (place.column.empty() && (figures == nullptr || figures->charts.series)) continue;
    const std::string heading = place.column.empty() ? "value" : place.column;
    const auto column = static_cast<std::size_t>(
        std::ranges::find(table.columns, heading, &Column::heading) - table.columns.begin());
    if (column == table.columns.size())
      table.columns.insert(table.columns.end(), {{heading, Role::value}, {"", Role::number}});
    const std::string label = place.group + (place.group.empty() ? "" : " ") + place.row;
    const auto has_room = [&](const Row& each) {
      return each.front().text == label && (column >= each.size() || each[column].text.empty());
    };
    const auto found = std::ranges::find_if(table.rows, has_room);
    Row& row = found == table.rows.end() ? table.rows.emplace_back(1, label) : *found;
    row.resize(table.columns.size());
    row[column] = cell_of(result, ResultField::value);
    row[column + 1] = cell_of(result, ResultField::spread);
    if (figures != nullptr && !figures->fastest.cpus.empty())
      workers.insert(figures->fastest.workers);
  }
  if (workers.size() == 1) table.title += ", on " + counted(*workers.begin(), "worker");
  return table;
}

// The workers, and where known the share of the bus, the clock, the operations in a cycle and the
// best of the GPU's twins.
std::string headline_note(const Result& result, const Figures& figures, const Report& report) {
  const double value = figures.value();
  std::vector<std::string> parts;
  if (!figures.doubts.empty()) parts.push_back(doubt_mark(figures));
  if (result.id.is_of_cpu()) parts.push_back(counted(figures.fastest.workers, "worker"));
  if (figures.bus_rate) parts.push_back(format_percent(value / *figures.bus_rate) + " of the bus");
  if (const auto& cores = figures.cores) {
    parts.push_back(fmt::format("{}, {:.1f} per cycle", format_rate(cores->clock_hz, "Hz"),
                                cores->per_cycle(value)));
  }
  if (const auto twins = measured_twins(result, report); twins.size() > 1) {
    parts.push_back(fmt::format("worst of {} (best {})", twins.size(),
                                cell_of(*twins.back(), ResultField::value)));
  }
  return parts.empty() ? figures.fastest.variant : joined(parts);
}

// Each result's share of the memory bus rate, for the results that have one.
Table bus_table(std::span<const Result> results) {
  Table table{{{}, {"", Role::value}, {}, {}}};
  for (const Result& result : results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr || !figures->bus_rate) continue;
    const double share = figures->value() / *figures->bus_rate;
    table.title = "Share of the bus rate, " + format_rate(*figures->bus_rate, "B/s");
    table.rows.push_back({result.description.title, fmt::format("{:.0f}%", share * 100), "",
                          figures->above_bus ? "suspect" : ""});
    table.rows.back()[2].bar = share;
  }
  return table;
}

Table cache_size_table(std::span<const CacheSize> sizes) {
  Table table{{{"cache"}, {"found", Role::value}, {"reported", Role::number}}};
  for (const auto& [level, found, reported] : sizes) {
    table.rows.push_back({fmt::format("L{}", level), found ? format_size(*found) : "no knee",
                          format_size(reported)});
  }
  return table;
}

// The lists of CPUs that a table had to cut short.
List long_cpu_lists(std::span<const Result> group) {
  std::map<std::size_t, std::string> lists;
  for (const Result& result : group) {
    const Figures* const figures = result.figures();
    if (figures == nullptr) continue;
    const std::string cpus = format_number_list(figures->fastest.cpus);
    if (cpus.size() > longest_cpu_list) lists[figures->fastest.workers] = cpus;
  }
  List list;
  for (const auto& [workers, cpus] : lists)
    list.items.push_back({.text = cpus, .label = fmt::format("{} workers: CPUs ", workers)});
  return list;
}

}  // namespace

Table results_table(std::span<const Result> results, RowLabel label,
                    const std::vector<ResultField>& fields) {
  Table table{{{"result"}}};
  std::vector<ResultField> shown;
  for (const ResultField field : fields) {
    if (std::ranges::all_of(results,
                            [&](const Result& each) { return cell_of(each, field).empty(); }))
      continue;
    shown.push_back(field);
    table.columns.push_back(column_of(field));
    if (field == ResultField::spread && std::ranges::any_of(results, [](const Result& each) {
          return each.figures() != nullptr && !each.figures()->doubts.empty();
        }))
      table.columns.back() = {table.columns.back().heading, Role::number};
  }
  std::string caption;
  for (const Result& result : results) {
    const Description& place = result.description;
    const bool described = label == RowLabel::described;
    if (described && std::exchange(caption, place.group) != place.group)
      table.rows.push_back({caption + ":"});
    Row& row = table.rows.emplace_back(1, described ? place.row : result.id.text());
    for (const ResultField field : shown) row.emplace_back(cell_of(result, field));
  }
  return table;
}

std::vector<std::span<const Result>> table_groups(std::span<const Result> results) {
  const auto key = [](const Result& result) {
    return std::pair(result.description.table, result.description.kind == ResultKind::memory_sweep);
  };
  std::vector<std::span<const Result>> groups;
  while (!results.empty()) {
    const auto end = std::ranges::find_if(
        results, [&](const Result& each) { return key(each) != key(results.front()); });
    groups.emplace_back(results.begin(), end);
    results = {end, results.end()};
  }
  return groups;
}

Table group_table(std::span<const Result> group, Depth depth) {
  using enum ResultField;
  const auto any = [&](auto holds) { return std::ranges::any_of(group, holds); };
  if (!any([](const Result& each) { return each.figures() != nullptr; })) return {};
  if (any([](const Result& each) { return !each.description.column.empty(); }))
    return grid_table(group);
  std::vector fields{value, spread, workers, of_bus, clock, per_cycle, variant, footprint};
  if (group.front().description.kind == ResultKind::memory_sweep) {
    // A terminal has room for only one of the columns "of read", "of bus" and "CPUs".
    ResultField fourth = cpus;
    if (any([](const Result& each) {
          return each.figures() != nullptr && each.figures()->bus_rate;
        })) {
      fourth = of_bus;
    } else if (!group.front().id.is_of_cpu()) {
      fourth = of_read;
    }
    if (!any([](const Result& each) {
          return each.figures() != nullptr && !each.figures()->read_ceiling;
        }))
      fourth = of_read;
    fields = {value, spread, workers, fourth, variant, saturates};
  }
  if (!group.front().id.is_of_cpu()) std::erase(fields, workers);
  if (depth == Depth::summary)
    std::erase_if(fields, [](ResultField field) { return field == variant || field == cpus; });
  Table table = results_table(group, RowLabel::described, fields);
  table.columns.front().heading = group.front().description.table;
  return table;
}

std::vector<const Result*> measured_twins(const Result& result, const Report& report) {
  if (result.figures() == nullptr) return {&result};
  std::vector<const Result*> found = on_twin_devices(report, result);
  std::erase_if(found, [](const Result* twin) { return twin->figures() == nullptr; });
  std::ranges::stable_sort(found, {}, [](const Result* each) {
    const double value = each->figures()->value();
    return each->higher_is_better ? value : -value;
  });
  return found;
}

void add_result_tables(Document& document, std::span<const Result> results, Depth depth) {
  std::vector<std::span<const Result>> groups = table_groups(results);
  const auto others = std::ranges::stable_partition(groups, [](std::span<const Result> group) {
    return group.front().description.kind == ResultKind::memory_sweep;
  });
  for (const std::span<const Result> group : std::span(groups.begin(), others.begin())) {
    document.add(group_table(group, depth));
    if (depth == Depth::details) document.add(long_cpu_lists(group));
  }
  if (depth == Depth::details) document.add(bus_table(results));
  for (const std::span<const Result> group : others) document.add(group_table(group, depth));
  for (const Result& result : results) {
    if (const Figures* const figures = result.figures())
      document.add(cache_size_table(figures->charts.cache_sizes));
  }
}

std::vector<const Result*> main_results(const Report& report, std::size_t already_shown) {
  constexpr std::size_t most = 20;
  constexpr std::size_t fewest = 5;
  std::vector<const Result*> chosen;
  for (const bool headline : {true, false}) {
    for (const Result& result : std::span(report.results).subspan(already_shown)) {
      if (already_shown + chosen.size() < (headline ? most : fewest) &&
          result.figures() != nullptr && result.description.headline == headline &&
          measured_twins(result, report).front() == &result)
        chosen.push_back(&result);
    }
  }
  return chosen;
}

Table headline_table(std::span<const Result* const> results, const Report& report) {
  Table table{.columns = {{}, {"", Role::value}, {"", Role::note}}, .tiles = true};
  for (const Result* const result : results) {
    table.rows.push_back({full_title(*result), cell_of(*result, ResultField::value),
                          headline_note(*result, *result->figures(), report)});
  }
  return table;
}

}  // namespace cubeprobe::views
