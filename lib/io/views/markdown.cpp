// GitHub Markdown for a CI job's summary: the verdict, or else each host's newest report.
#include <array>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/html/markup.hpp"
#include "lib/io/views/model/charts.hpp"
#include "lib/io/views/model/diff.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/io/words/changes.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

std::string markdown_text(std::string_view text) {
  constexpr std::string_view special = R"(\`*_[]<>|&~$#!@)";
  std::string written;
  for (const char c : printable(text)) {
    if (special.find(c) != std::string_view::npos) written += '\\';
    written += c;
  }
  return written;
}

std::string markdown_list(std::span<const std::string> items) {
  std::string text;
  for (const std::string& item : items) text += fmt::format("- {}\n", markdown_text(item));
  return text.empty() ? "" : "\n" + text;
}

std::string markdown_row(std::span<const std::string> cells) {
  std::string text = "|";
  for (const std::string& cell : cells) text += fmt::format(" {} |", markdown_text(cell));
  return text + "\n";
}

std::string markdown_table(const Table& table) {
  if (table.rows.empty()) return {};
  Row headings;
  std::string rule = "|";
  for (const Column& column : table.columns) {
    headings.push_back(column.heading);
    rule += column.right_aligned() ? " ---: |" : " --- |";
  }
  std::string text = "\n" + markdown_row(headings) + rule + "\n";
  for (const Row& row : table.rows) text += markdown_row(row);
  if (table.title.empty()) return text;
  return fmt::format("\n<details><summary>{}</summary>\n{}\n</details>\n", xml_escaped(table.title),
                     text);
}

// A chart as a table, with a row for each x value and a column for each curve.
Table points_table(const Chart& chart) {
  Table table{{{chart.x.label, Role::number}},
              {},
              fmt::format("{}: {} by {}", chart.title, chart.y.label, chart.x.label)};
  std::map<std::pair<double, int>, Row> rows;
  for (const Curve& curve : chart.curves) {
    std::map<double, int> repeats;
    for (const Mark& mark : curve.marks) {
      Row& row =
          rows.try_emplace({mark.x, repeats[mark.x]++}, chart.curves.size() + 1).first->second;
      row.front() = format_on(chart.x, mark.x);
      row[table.columns.size()] = format_on(chart.y, mark.y);
    }
    table.columns.push_back({curve.label, Role::number});
  }
  for (auto& [x, row] : rows) table.rows.push_back(std::move(row));
  return table;
}

Table cells_table(const std::string& title, const HeatMap& map) {
  const Matrix& matrix = map.matrix();
  Table table{{{matrix.rows.label}},
              {},
              fmt::format("{} in {}: {} (down) to {} (across){}", title, map.unit(),
                          matrix.rows.label, matrix.columns.label, map.caveat())};
  for (const unsigned id : matrix.columns.ids)
    table.columns.push_back({std::to_string(id), Role::number});
  for (const auto& cells : matrix.values) {
    Row row{std::to_string(matrix.rows.ids[table.rows.size()])};
    for (const std::optional<double>& cell : cells) row.push_back(cell ? map.number(*cell) : "");
    table.rows.push_back(std::move(row));
  }
  return table;
}

// The charts as collapsed tables, since a full sweep has hundreds of points.
std::string charts_markdown(const Report& report) {
  std::string text;
  for (const Chart& chart : series_charts(report.results, report))
    text += markdown_table(points_table(chart));
  for (const Result& result : report.results) {
    if (result.figures() && result.figures()->charts.matrix)
      text += markdown_table(cells_table(result.name(), {*result.figures()->charts.matrix, 32}));
  }
  return text;
}

std::string labels_line(const Report& report) {
  std::string text;
  for (const auto& [key, value] : report.labels) text += fmt::format(", {}={}", key, value);
  return text;
}

std::string findings_markdown(std::span<const Finding> findings) {
  std::string text = fmt::format("\n**{}**\n", health::findings_summary(findings));
  if (!findings.empty()) text += "\n";
  for (const Finding& finding : findings) {
    text += fmt::format("- **{}** `{}`: {}\n", name_of(finding.severity), finding.id,
                        markdown_text(fmt::format("{} {} Cost: {} To do: {}", finding.message,
                                                  finding.evidence, finding.cost, finding.advice)));
  }
  return text;
}

std::string report_markdown(const Report& report) {
  std::string text = fmt::format("## cubeprobe: {}\n\n", markdown_text(report.host));
  for (const DeviceReport& device : report.devices) {
    text +=
        markdown_text(fmt::format("Measured on {}: {}", device.name, device_facts(device))) + "\n";
  }
  text += fmt::format("at {}{}\n", report.created_at, markdown_text(labels_line(report)));
  text += findings_markdown(health::findings_of(report));
  using enum ResultField;
  text += markdown_table(results_table(
      report.results, RowLabel::id, {value, spread, workers, of_bus, clock, per_cycle, variant}));
  std::vector<std::string> remarks;
  for (const std::string& each : grouped_failures(report.results))
    remarks.push_back("Failed: " + each);
  for (const std::string& each : grouped_warnings(report.results))
    remarks.push_back("Warning: " + each);
  for (const std::string& each : grouped_skips(report.results))
    remarks.push_back("Skipped: " + each);
  return text + markdown_list(remarks) + charts_markdown(report);
}

std::string verdict_markdown(const words::Comparison& comparison, std::span<const Report> reports) {
  constexpr std::array marks{"✅", "⚠️", "⚠️", "❌"};
  const auto marked = [&](gate::Verdict verdict) {
    return fmt::format("{} {}", marks.at(static_cast<std::size_t>(verdict)), name_of(verdict));
  };
  const std::string text = fmt::format(
      "## cubeprobe: {}\n\n{}\n\nJudged: {}, at {}{}\n", marked(comparison.verdict()),
      markdown_text(comparison.summary), markdown_text(comparison.basis()), comparison.created_at,
      reports.empty() ? "" : markdown_text(labels_line(newest(reports))));
  Table table = verdict_table(comparison.results, RowLabel::id);
  std::vector<std::string> reasons;
  for (std::size_t at = 0; const words::ResultVerdict& judged : comparison.results) {
    table.rows[at++][1] = marked(judged.verdict);
    if (!judged.reason.empty())
      reasons.push_back(fmt::format("Why {}: {}", judged.id.text(), judged.reason));
  }
  std::ranges::copy(comparison.remarks(), std::back_inserter(reasons));
  return text + markdown_table(table) + markdown_list(reasons);
}

}  // namespace

std::string diff_markdown(const SideBySide& compared) {
  return fmt::format(
      "## cubeprobe: reports side by side\n{}{}\n{}\n{}{}", markdown_list(side_names(compared)),
      markdown_table(ratio_table(compared, 1, compared.sides.size())), diff_legend,
      markdown_table(settings_table(compared)), markdown_list(words::notes_on(compared)));
}

std::string render_markdown(const ExportInput& input) {
  if (input.comparison) return verdict_markdown(*input.comparison, input.reports);
  std::vector<std::string> parts;
  for (const Report* const report : newest_by_host(input.reports)) {
    parts.push_back(report_markdown(*report));
  }
  std::vector<std::string> steps;
  for (const HistoryStep& step : input.steps) steps.push_back(words::of(step));
  if (!steps.empty()) parts.insert(parts.begin(), "## cubeprobe: steps\n" + markdown_list(steps));
  return joined(parts, "\n");
}

}  // namespace cubeprobe::views
