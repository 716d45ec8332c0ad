// Reports that are set side by side.
#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/result_charts.hpp"
#include "lib/io/words/changes.hpp"

namespace cubeprobe::views {
namespace {

// The first side's values, and then a value and a ratio for each of `count` sides from `first`.
Table ratio_table(const SideBySide& compared, std::size_t first, std::size_t count) {
  const std::size_t end = std::min(first + count, compared.sides.size());
  Table table{{{"result"}, {"A", Role::number}}};
  for (std::size_t side = first; side < end; ++side) {
    const std::string letter = letter_of(side);
    table.columns.insert(table.columns.end(),
                         {{letter, Role::number}, {letter + "/A", Role::value}});
  }
  for (const SharedResult& result : compared.results) {
    const auto shown = std::span(result.values).subspan(first, end - first);
    if (std::ranges::none_of(shown, [](auto value) { return value.has_value(); })) continue;
    const auto rate = [&](std::size_t side) {
      const std::optional<double>& value = result.values[side];
      return value ? format_rate(*value, result.unit) : "";
    };
    Row& row =
        table.rows.emplace_back(Row{result.name + (result.higher_is_better ? "" : " ↓"), rate(0)});
    for (std::size_t side = first; side < end; ++side) {
      const std::optional<double>& ratio = result.ratios[side];
      std::string text = ratio ? fmt::format("{:#.3g}", *ratio) : "";
      if (text.ends_with('.')) text.pop_back();
      row.insert(row.end(), {rate(side), text});
    }
  }
  return table;
}

Table settings_table(const SideBySide& compared) {
  Table table{{{}, {"", Role::prose}}};
  for (const DifferingSetting& setting : compared.settings) {
    for (std::size_t side = 0; const std::string& value : words::values_of(setting)) {
      table.rows.push_back({side == 0 ? setting.name : "", letter_of(side) + ": " + value});
      ++side;
    }
  }
  return table;
}

// A chart for each shared result that has a curve, with the curve of each side's newest report.
std::vector<Chart> overlaid_charts(const SideBySide& compared) {
  std::map<std::string, Chart> by_id;
  for (const SharedResult& shared : compared.results) {
    for (std::size_t side = 0; side < compared.sides.size(); ++side) {
      const Report& report = newest(compared.sides[side].reports);
      const auto result = std::ranges::find(report.results, shared.id, &Result::id);
      if (result == report.results.end() || !shared.values[side]) continue;
      std::vector<Chart> own = series_charts({&*result, 1}, report);
      if (own.empty()) own = worker_charts({&*result, 1});
      if (own.empty()) continue;
      Curve& curve = own.front().curves.front();
      std::erase_if(curve.marks, [](const Mark& mark) { return !mark.is_on_curve(); });
      curve.label = letter_of(side);
      curve.colour = side;
      Chart& chart =
          by_id.try_emplace(shared.id.text(), Chart{shared.name, own.front().x, own.front().y})
              .first->second;
      if (have_same_axes(chart, own.front())) chart.curves.push_back(curve);
    }
  }
  std::vector<Chart> charts;
  for (auto& [id, chart] : by_id) {
    const auto is_line = [](const Curve& curve) { return curve.marks.size() > 1; };
    if (chart.curves.size() > 1 && std::ranges::any_of(chart.curves, is_line))
      charts.push_back(std::move(chart));
  }
  return charts;
}

}  // namespace

Document document_of(const SideBySide& compared, Room room) {
  std::string latest;
  for (const Side& side : compared.sides)
    latest = std::max(latest, newest(side.reports).created_at);
  Document document;
  document.add(Masthead{counted(compared.sides.size(), "report") + " side by side", latest});
  for (std::size_t at = 0; const Side& side : compared.sides) {
    const Report& report = newest(side.reports);
    document.add(Text{
        fmt::format("{}: {} ({}, {})", letter_of(at++), side.name, report.host, report.created_at),
        Tone::strong});
  }

  document.start({"Results"});
  if (compared.results.empty()) document.add(Text{"These reports have no result in common."});
  const std::size_t sides_per_table = room == Room::page ? most_sides : 2;  // Beside the first.
  for (std::size_t first = 1; first < compared.sides.size(); first += sides_per_table)
    document.add(ratio_table(compared, first, sides_per_table));
  document.add(list_of(words::notes_on(compared)));
  document.add(Text{
      "Each ratio is to A. Where a result is marked ↓, lower is better. This is no verdict: two "
      "runs on one machine can differ by a tenth or more.",
      Tone::faint});

  document.start({.heading = "What differs", .in_terminal = !compared.settings.empty()});
  if (compared.settings.empty()) document.add(Text{"The settings and hardware are the same."});
  document.add(settings_table(compared));
  if (room != Room::page) return document;
  document.start({"Curves"});
  for (const Chart& chart : overlaid_charts(compared)) document.add(chart);
  return document;
}

}  // namespace cubeprobe::views
