// A fleet: the nodes to look at, and then each group's distributions. Also the roll of a run.
#include "lib/io/words/fleet.hpp"

#include <algorithm>
#include <array>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"

namespace cubeprobe::views {
namespace {

struct ListedNode {
  std::string host;
  Cell status;
  std::vector<std::string> reasons;
  std::string group;
};

// More than three consecutive nodes that differ only in name share one entry.
Table node_table(std::span<const ListedNode> nodes, bool with_groups = false) {
  constexpr std::size_t most_apart = 3;
  Table table{{{"host"}, {"status"}, {"group", Role::number, true}, {"why", Role::prose}}};
  while (!nodes.empty()) {
    const ListedNode& first = nodes.front();
    std::vector<std::string> hosts;
    for (const ListedNode& node : nodes) {
      if (std::tie(node.status.text, node.reasons, node.group) !=
          std::tie(first.status.text, first.reasons, first.group))
        break;
      hosts.push_back(node.host);
    }
    const bool merged = hosts.size() > most_apart;
    Row row{merged ? counted(hosts.size(), "node") : first.host, first.status, first.group};
    for (const std::string& reason : first.reasons) {
      row.emplace_back(reason);
      table.rows.push_back(std::exchange(row, Row(3)));
    }
    if (merged) table.rows.push_back({"", "", "", joined(hosts)});
    nodes = nodes.subspan(merged ? hosts.size() : 1);
  }
  if (with_groups) return table;
  table.columns.erase(table.columns.begin() + 2);
  for (Row& row : table.rows) row.erase(row.begin() + 2);
  return table;
}

Cell status_of(const fleet::NodeVerdict& node) {
  const Tone least = health::has_fault(node.findings) ? Tone::warning : Tone::good;
  return {std::string(name_of(node.health())),
          std::max(least, tone_of(fleet::verdict_of(node.health())))};
}

// The nodes that are not ok, and those that have a fault all the same.
std::vector<ListedNode> nodes_to_look_at(const fleet::Fleet& fleet, std::size_t most_reasons) {
  std::vector<ListedNode> listed;
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    std::vector<std::string> reasons;
    if (node.health() != fleet::Health::ok) reasons = words::first_reasons(node, most_reasons);
    for (const Finding& finding : node.findings) {
      if (node.health() == fleet::Health::ok && finding.severity == Severity::fault)
        reasons.push_back(fmt::format("it has a fault: {} {}", finding.message, finding.evidence));
    }
    if (reasons.empty()) continue;
    const std::optional<std::size_t> group = node.group;
    listed.push_back({node.host, status_of(node), reasons, group ? std::to_string(*group) : ""});
  }
  return listed;
}

Banner fleet_banner(const fleet::Fleet& fleet) {
  Banner banner = verdict_banner(fleet.verdict(), fleet.exit_code(), words::summary_of(fleet));
  const auto faulty = std::ranges::count_if(fleet.nodes, [](const fleet::NodeVerdict& node) {
    return node.health() == fleet::Health::ok && health::has_fault(node.findings);
  });
  if (faulty == 0) return banner;
  banner.sentence += fmt::format(" A fault was found on {} of those that are ok.", faulty);
  banner.tone = std::max(banner.tone, Tone::warning);
  return banner;
}

Table distribution_table(const fleet::Group& group) {
  Table table{{{"result"},
               {"median", Role::number},
               {"spread", Role::number, true},
               {"worst", Role::number},
               {"detects", Role::number}}};
  if (group.baseline_reports > 0) table.columns.push_back({"baseline", Role::number, true});
  for (const fleet::Distribution& result : group.results) {
    const auto rate = [&](std::optional<double> value) {
      return value ? format_rate(*value, result.unit) : "";
    };
    const auto percent = [](std::optional<double> value) {
      return value ? format_percent(*value) : "";
    };
    std::optional<double> worst;
    for (const double value : result.values) {
      if (!worst || result.is_worse(value, *worst)) worst = value;
    }
    table.rows.push_back({result.name, worst ? rate(result.median) : "in doubt",
                          percent(result.spread), rate(worst), percent(result.detectable),
                          rate(result.baseline)});
    table.rows.back().resize(table.columns.size());
  }
  return table;
}

// The nodes by value, with the tightest limit and a dot for each slow node.
Chart histogram(const fleet::Distribution& result, std::span<const fleet::Outlier> outliers,
                std::size_t group) {
  constexpr std::size_t bins = 40;
  constexpr std::size_t most_named = 30;
  auto [least, most] = std::ranges::minmax(result.values);
  const double middle = result.median.value_or(least);
  Chart chart{.title = result.name,
              .note = "median " + format_rate(middle, result.unit),
              .sentence = "How many nodes reached each value."};
  if (!result.limits.empty()) {
    const auto is_looser = [&](double one, double other) { return result.is_worse(one, other); };
    const double limit = std::ranges::max(result.limits, is_looser, &fleet::SlowLimit::bound).bound;
    chart.boundaries.push_back({"limit", limit});
    // A far limit must not squeeze the nodes into one bar.
    least = std::min(least, std::max(limit, middle / 2));
    most = std::max(most, std::min(limit, middle * 2));
  }
  // Labels have three digits, so a narrower range would repeat one.
  const double margin = std::max((most - least) * 0.05, most * 0.02);
  const Range range{std::max(least - margin, 0.0), most + margin};
  const double width = (range.high - range.low) / bins;
  Curve bars{.stroke = Stroke::bars};
  for (std::size_t bin = 0; bin < bins; ++bin)
    bars.marks.push_back({range.low + (static_cast<double>(bin) + 0.5) * width});
  for (const double value : result.values)
    ++bars.marks[std::min(static_cast<std::size_t>((value - range.low) / width), bins - 1)].y;
  chart.x = {"nodes by value", result.unit, Spacing::exact, range};
  chart.y.range = {0, std::max(4.0, range_of({&bars, 1}, &Mark::y).high)};
  chart.curves = {bars};

  Curve slow{.stroke = Stroke::dots, .colour = 4};
  for (const fleet::Outlier& outlier : outliers) {
    if (outlier.group != group || outlier.id != result.id || slow.marks.size() == most_named)
      continue;
    slow.marks.push_back(
        {.x = outlier.value,
         .tip = fmt::format("{} · {}", outlier.host, format_change(outlier.change()))});
  }
  if (!slow.marks.empty()) chart.curves.push_back(slow);
  return chart;
}

Table all_nodes_table(const fleet::Fleet& fleet, std::size_t number) {
  const fleet::Group& group = fleet.groups.at(number - 1);
  const std::span<const fleet::Distribution> results = group.leading_results();
  Table table{{{"host"}, {"status"}}, {}, "All " + counted(group.nodes, "node"), group.nodes > 100};
  for (const fleet::Distribution& result : results)
    table.columns.push_back({result.name, Role::number, table.columns.size() > 2});
  table.columns.push_back({"measured", Role::number, true});
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    if (node.group != number) continue;
    Row& row = table.rows.emplace_back(Row{node.host, status_of(node)});
    for (std::size_t at = 0; const std::optional<double>& value : node.values) {
      const std::string& unit = results[at++].unit;
      row.emplace_back(value ? format_rate(*value, unit) : "");
    }
    row.emplace_back(node.created_at);
  }
  // Shorter names first, so that node2 comes before node10.
  std::ranges::sort(table.rows, {},
                    [](const Row& row) { return std::pair(row[0].text.size(), row[0].text); });
  return table;
}

void add_group(Document& document, const fleet::Fleet& fleet, std::size_t number, Room room) {
  const fleet::Group& group = fleet.groups.at(number - 1);
  Section section{words::title_of(fleet, number), group.facts, true};
  if (room == Room::page || fleet.groups.size() > 1)
    section.lead += fmt::format(". Method {}, {}", group.kind.method, group.kind.workload);
  document.start(section);
  document.add(distribution_table(group));
  document.add(list_of(words::remarks_on(group)));
  if (room != Room::page) return;
  for (const fleet::Distribution& result : group.results) {
    if (!result.values.empty()) document.add(histogram(result, fleet.outliers, number));
  }
  document.add(all_nodes_table(fleet, number));
}

}  // namespace

Document document_of(const fleet::Fleet& fleet, Room room) {
  Document document;
  document.add(Masthead{"A fleet of " + counted(fleet.nodes.size(), "node"), fleet.created_at});
  document.add(fleet_banner(fleet));
  document.start({"Nodes to look at", "The worst come first."});
  document.add(
      node_table(nodes_to_look_at(fleet, room == Room::page ? 6 : 4), fleet.groups.size() > 1));
  document.start({"Damaged files"});
  for (const fleet::DamagedFile& damaged : fleet.damaged)
    document.add(
        Text{.text = damaged.error, .tone = Tone::warning, .label = "Damaged: ", .wraps = false});
  for (std::size_t number = 1; number <= fleet.groups.size(); ++number)
    add_group(document, fleet, number, room);
  if (fleet.groups.empty()) return document;
  document.start();
  document.add(
      Text{"\"detects\": the least change for the worse that makes a node slow.", Tone::faint});
  return document;
}

Document roll_document(const Roll& roll, const std::string& folder) {
  std::vector<RollEntry> entries = roll.nodes;
  std::ranges::stable_sort(entries, std::greater{}, &RollEntry::status);
  std::size_t kept = 0;
  std::vector<ListedNode> listed;
  for (const RollEntry& entry : entries) {
    if (!entry.file.empty()) ++kept;
    if (entry.status != NodeOutcome::reported)
      listed.push_back({entry.host, std::string(name_of(entry.status)), {entry.reason}});
  }
  Document document;
  document.add(Text{fmt::format("Gathered the reports of {} of {} in {}.", kept,
                                counted(entries.size(), "node"), folder),
                    roll.exit_code() == ExitCode::ok ? Tone::good : Tone::warning});
  document.add(node_table(listed));
  document.start();
  if (!roll.problem.empty()) document.add(Text{roll.problem + ".", Tone::warning, "Warning: "});
  if (kept > 0) {
    document.add(Text{
        .text = "Next: cubeprobe fleet report " + folder, .tone = Tone::faint, .wraps = false});
  }
  return document;
}

}  // namespace cubeprobe::views
