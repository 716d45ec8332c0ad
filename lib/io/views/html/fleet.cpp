// The fleet's HTML page: the nodes to look at, and then each group's distributions and all its
// nodes.
#include "lib/io/words/fleet.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/io/views/html/parts.hpp"
#include "lib/io/views/html/plot.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

Markup nodes_section(const fleet::Fleet& fleet) {
  Table table{{{"host"}, {"status", Role::status}, {"group", Role::number, true}, {"why"}}};
  std::vector<Markup> reasons;
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    if (node.health() == fleet::Health::ok) continue;
    table.rows.push_back({node.host, std::string(name_of(node.health())),
                          node.group ? std::to_string(node.group.value_or(0)) : "", ""});
    reasons.emplace_back();
    for (const std::string& reason : words::first_reasons(node, 6))
      reasons.back() += markup("<div>{}</div>", reason);
  }
  return html_section("Nodes to look at", "The worst come first.",
                      html_table(table, [&](std::size_t row, std::size_t column) {
                        return column == 3 ? reasons[row] : Markup{};
                      }));
}

Markup histogram(const fleet::Distribution& result,
                 std::span<const fleet::Outlier* const> outliers) {
  constexpr std::size_t bins = 40;
  constexpr std::size_t most_named = 30;
  auto [least, most] = std::ranges::minmax(result.values);
  const double middle = result.median.value_or(least);
  const fleet::SlowLimit* tightest = nullptr;
  for (const fleet::SlowLimit& limit : result.limits) {
    if (tightest == nullptr || result.is_worse(tightest->bound, limit.bound)) tightest = &limit;
  }
  if (tightest != nullptr) {
    // A far limit must not squeeze the nodes into one bar.
    const double near = std::clamp(tightest->bound, middle / 2, middle * 2);
    std::tie(least, most) = std::pair(std::min(least, near), std::max(most, near));
  }
  const Scale values = range_scale(least, most, result.unit);
  std::array<double, bins> counts{};
  for (const double value : result.values)
    ++counts.at(std::min(static_cast<std::size_t>(values.at(value) * bins), bins - 1));
  Plot plot(values, linear_scale(std::max(5.0, std::ranges::max(counts)), ""), "nodes by value");
  plot.bars(counts, 0);
  if (tightest != nullptr) plot.boundary(tightest->bound, "limit");
  std::vector<Mark> marks;
  for (const fleet::Outlier* const outlier : outliers) {
    if (outlier->id != result.id || marks.size() == most_named) continue;
    marks.push_back({outlier->value, 0,
                     fmt::format("{} · {}", outlier->host, format_change(outlier->change()))});
  }
  plot.add(marks, 4, "", Stroke::dots);
  return plot.card(result.name, "median " + format_rate(middle, result.unit));
}

Table all_nodes_table(const fleet::Fleet& fleet, std::size_t number) {
  const std::span<const fleet::Distribution> results =
      fleet.groups.at(number - 1).leading_results();
  Table table{{{"host"}, {"status", Role::status}}};
  for (const fleet::Distribution& result : results)
    table.columns.push_back({result.name, Role::number, table.columns.size() > 2});
  table.columns.push_back({"measured", Role::number, true});
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    if (node.group != number) continue;
    Row& row = table.rows.emplace_back(Row{node.host, std::string(name_of(node.health()))});
    for (std::size_t at = 0; const std::optional<double>& value : node.values) {
      const std::string& unit = results[at++].unit;
      row.push_back(value ? format_rate(*value, unit) : "");
    }
    row.push_back(node.created_at);
  }
  // Shorter names first, so that node2 comes before node10.
  std::ranges::sort(table.rows, {},
                    [](const Row& row) { return std::pair(row[0].size(), row[0]); });
  return table;
}

Markup group_section(const fleet::Fleet& fleet, std::size_t number) {
  const fleet::Group& group = fleet.groups.at(number - 1);
  std::vector<const fleet::Outlier*> outliers;
  for (const fleet::Outlier& outlier : fleet.outliers) {
    if (outlier.group == number) outliers.push_back(&outlier);
  }
  Markup cards;
  for (const fleet::Distribution& result : group.results) {
    if (!result.values.empty()) cards += histogram(result, outliers);
  }
  Markup content = html_list("remarks notes", words::remarks_on(group));
  content += html_cards(cards);
  content += html_table(distribution_table(group));
  content += markup("<details{}><summary>All {}</summary>\n{}</details>\n",
                    group.nodes <= 100 ? " open" : "", counted(group.nodes, "node"),
                    html_table(all_nodes_table(fleet, number)));
  return html_section(
      words::title_of(fleet, number),
      fmt::format("{}. Method {}, {}", group.facts, group.kind.method, group.kind.workload),
      content);
}

}  // namespace

std::string fleet_html(const fleet::Fleet& fleet) {
  const std::string title = "A fleet of " + counted(fleet.nodes.size(), "node");
  Markup body = html_masthead(title, fleet.created_at, {});
  body += markup("<div class=\"card verdict {0}\"><strong>{0}</strong><p>{1}</p></div>\n",
                 name_of(fleet.verdict()), words::summary_of(fleet));
  std::vector<std::string> errors;
  for (const fleet::DamagedFile& damaged : fleet.damaged) errors.push_back(damaged.error);
  body += nodes_section(fleet);
  body += html_section("Damaged files", "", html_list("remarks warnings", errors));
  for (std::size_t number = 1; number <= fleet.groups.size(); ++number)
    body += group_section(fleet, number);
  return html_page(title + " · cubeprobe", body);
}

}  // namespace cubeprobe::views
