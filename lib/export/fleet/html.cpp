// One page: the nodes to look at, and then each group's distributions.
#include <algorithm>

#include "lib/core/text.hpp"
#include "lib/export/fleet/formats.hpp"
#include "lib/export/html/parts.hpp"
#include "lib/export/html/plot.hpp"
#include "lib/results/wording.hpp"

namespace cubeprobe {
namespace {

Markup nodes_section(const Fleet& fleet) {
  std::vector<std::vector<Markup>> rows;
  for (const NodeVerdict& node : fleet.nodes) {
    if (node.health == Health::ok) continue;
    Markup reasons;
    for (const std::string& reason : node.first_reasons(6))
      reasons += markup("<div>{}</div>", reason);
    rows.push_back({markup("<b>{}</b>", node.host),
                    markup(R"(<span class="badge {}">{}</span>)", name_of(verdict_of(node.health)),
                           name_of(node.health)),
                    html_text(node.group ? std::to_string(node.group.value_or(0)) : ""), reasons});
  }
  const std::vector<std::string> headings{"host", "status", "group", "why"};
  return html_section("Nodes to look at", "The worst come first.",
                      html_table("llRl", headings, rows));
}

Markup histogram(const Distribution& result, std::span<const Outlier* const> outliers) {
  constexpr std::size_t bins = 40;
  constexpr std::size_t most_named = 30;
  auto [least, most] = std::ranges::minmax(result.values);
  const double middle = result.median.value_or(least);
  const SlowLimit* tightest = nullptr;
  for (const SlowLimit& limit : result.limits) {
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
  for (const Outlier* const outlier : outliers) {
    if (outlier->id != result.id || marks.size() == most_named) continue;
    marks.push_back({outlier->value, 0,
                     fmt::format("{} · {}", outlier->host, format_change(outlier->change()))});
  }
  plot.add(marks, 4, "", Stroke::dots);
  return plot.card(short_name(result.id), "median " + format_rate(middle, result.unit));
}

Markup group_section(const Fleet& fleet, std::size_t number) {
  const Group& group = fleet.groups.at(number - 1);
  std::vector<const Outlier*> outliers;
  for (const Outlier& outlier : fleet.outliers) {
    if (outlier.group == number) outliers.push_back(&outlier);
  }
  std::vector<std::string> headings{"result"};
  for (const std::string_view heading : distribution_headings(group))
    headings.emplace_back(heading);
  std::vector<std::vector<Markup>> rows;
  Markup cards;
  for (const Distribution& result : group.results) {
    std::vector<Markup>& row = rows.emplace_back(1, html_text(short_name(result.id)));
    for (const std::string& cell : distribution_cells(group, result))
      row.push_back(html_text(cell));
    if (!result.values.empty()) cards += histogram(result, outliers);
  }
  Markup content = html_list("remarks notes", group.remarks());
  content += html_cards(cards);
  return html_section(fleet.title(number),
                      fmt::format("{}. Method {}, {}", group.facts, group.method, group.workload),
                      content += html_table("lrRrrR", headings, rows));
}

}  // namespace

std::string fleet_html(const Fleet& fleet) {
  const std::string title = "A fleet of " + counted(fleet.nodes.size(), "node");
  Markup body = html_masthead(title, fleet.created_at, {});
  body += markup("<div class=\"card verdict {0}\"><strong>{0}</strong><p>{1}</p></div>\n",
                 name_of(fleet.verdict()), fleet.summary());
  std::vector<std::string> errors;
  for (const DamagedFile& damaged : fleet.damaged) errors.push_back(damaged.error);
  body += nodes_section(fleet);
  body += html_section("Damaged files", "", html_list("remarks warnings", errors));
  for (std::size_t number = 1; number <= fleet.groups.size(); ++number)
    body += group_section(fleet, number);
  return html_page(title + " · cubeprobe", body);
}

}  // namespace cubeprobe
