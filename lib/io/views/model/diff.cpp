#include "lib/io/views/model/diff.hpp"

#include "lib/io/words/changes.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {

std::vector<std::string> side_names(const SideBySide& compared) {
  std::vector<std::string> names;
  for (const Side& side : compared.sides) {
    const Report& report = newest(side.reports);
    names.push_back(fmt::format("{}: {} ({}, {})", letter_of(names.size()), side.name, report.host,
                                report.created_at));
  }
  return names;
}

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
      row.insert(row.end(), {rate(side), ratio ? fmt::format("{:#.3g}", *ratio) : ""});
      if (row.back().ends_with('.')) row.back().pop_back();
    }
  }
  return table;
}

Table settings_table(const SideBySide& compared) {
  Table table{{{"setting"}}};
  for (std::size_t side = 0; side < compared.sides.size(); ++side)
    table.columns.push_back({letter_of(side)});
  for (const DifferingSetting& setting : compared.settings)
    if (const auto& [name, values] = std::pair(setting.name, words::values_of(setting)); true)
      std::ranges::copy(values, std::back_inserter(table.rows.emplace_back(1, name)));
  return table;
}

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
      std::erase_if(curve.marks, [](const Mark& mark) { return mark.role == Mark::Role::aside; });
      curve.label = letter_of(side);
      curve.colour = side;
      Chart& chart =
          by_id.try_emplace(shared.id.text(), Chart{shared.name, own.front().x, own.front().y})
              .first->second;
      if (chart.x == own.front().x && chart.y == own.front().y) chart.curves.push_back(curve);
    }
  }
  std::vector<Chart> charts;
  for (auto& [id, chart] : by_id) {
    if (chart.curves.size() > 1 && chart.all_marks().size() > chart.curves.size())
      charts.push_back(std::move(chart));
  }
  return charts;
}

}  // namespace cubeprobe::views
