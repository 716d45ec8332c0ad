#include "lib/io/views/markdown.hpp"

#include <array>
#include <map>

#include "lib/base/text.hpp"
#include "lib/io/views/html/markup.hpp"

namespace cubeprobe::views {
namespace {

std::string markdown_escaped(std::string_view text) {
  constexpr std::string_view special = R"(\`*_[]<>|&~$#!@)";
  const std::string shown = printable(text);
  std::string written;
  for (const char c : trim(shown)) {
    if (special.find(c) != std::string_view::npos) written += '\\';
    written += c;
  }
  return written;
}

std::string with_emoji(Tone tone, std::string_view text) {
  return std::array{"", "", "", "✅ ", "⚠️ ", "❌ "}.at(static_cast<std::size_t>(tone)) +
         markdown_escaped(text);
}

// Each block is whole lines, or nothing.
std::string markdown_of(const Masthead& masthead) {
  std::vector parts{masthead.created_at};
  parts.insert(parts.end(), masthead.labels.begin(), masthead.labels.end());
  return fmt::format("## cubeprobe: {}\n\nAt {}\n", markdown_escaped(masthead.title),
                     markdown_escaped(joined(parts)));
}

std::string markdown_of(const Banner& banner) {
  return fmt::format("**{}**{}{}\n", with_emoji(banner.tone, banner.headline),
                     banner.sentence.empty() ? "" : ": ", markdown_escaped(banner.sentence));
}

std::string markdown_of(const Text& text) {
  std::vector<std::string> parts;
  if (!text.label.empty()) parts.push_back("**" + markdown_escaped(text.label) + "**");
  if (!text.key.empty()) parts.push_back("`" + text.key + "`");
  if (!text.text.empty()) parts.push_back(markdown_escaped(text.text));
  for (const std::string& more : text.more) parts.push_back(markdown_escaped(more));
  return parts.empty() ? "" : joined(parts, " ") + "\n";
}

std::string markdown_of(const List& list) {
  std::string text;
  for (const Text& item : list.items) text += "- " + markdown_of(item);
  return text;
}

std::string markdown_of(const Table& table) {
  if (table.rows.empty()) return {};
  std::string text = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    text += fmt::format(" {} |", markdown_escaped(column.heading));
    rule += column.right_aligned() ? " ---: |" : " --- |";
  }
  text += "\n" + rule;
  for (const Row& row : table.rows) {
    text += "\n|";
    for (const Cell& cell : row) text += fmt::format(" {} |", with_emoji(cell.tone, cell.text));
  }
  if (table.title.empty()) return text + "\n";
  return fmt::format("<details{}><summary>{}</summary>\n\n{}\n\n</details>\n",
                     table.folded ? "" : " open", xml_escaped(table.title), text);
}

// A row for each x and a column for each curve. It is folded, since a sweep has hundreds of points.
std::string markdown_of(const Chart& chart) {
  if (!chart.is_plain()) return {};
  Table table{
      .columns = {{chart.x.label, Role::number}}, .title = chart.title_with_axes(), .folded = true};
  std::map<std::tuple<std::string, double, int>, Row> rows;
  for (const Curve& curve : chart.curves) {
    std::map<std::pair<std::string, double>, int> repeats;
    for (const Mark& mark : curve.marks) {
      const std::string aside = mark.is_on_curve() ? "" : ", " + mark.note;
      const std::tuple key(aside, mark.x, repeats[{aside, mark.x}]++);
      Row& row = rows.try_emplace(key, chart.curves.size() + 1).first->second;
      row.front() = chart.x.format(mark.x) + aside;
      row[table.columns.size()] = chart.y.format(mark.y);
    }
    table.columns.push_back({curve.label, Role::number});
  }
  for (auto& [x, row] : rows) table.rows.push_back(std::move(row));
  return markdown_of(table);
}

std::string markdown_of(const MatrixChart& chart) {
  const HeatMap map(chart.matrix, 32);  // GitHub limits the size of a job's summary.
  const Matrix& matrix = map.matrix();
  Table table{.columns = {{matrix.rows.label}}, .title = map.caption(chart.title), .folded = true};
  for (const unsigned id : matrix.columns.ids)
    table.columns.push_back({std::to_string(id), Role::number});
  for (const auto& cells : matrix.values) {
    Row row{std::to_string(matrix.rows.ids[table.rows.size()])};
    for (const std::optional<double>& cell : cells) row.emplace_back(cell ? map.number(*cell) : "");
    table.rows.push_back(std::move(row));
  }
  return markdown_of(table);
}

std::string markdown_of(const Panel& /*unused*/) {
  return {};
}

}  // namespace

std::string markdown_text(const Document& document) {
  std::vector<std::string> parts;
  for (const Section& section : document.sections) {
    std::vector<std::string> blocks;
    for (const Block& block : section.blocks)
      blocks.push_back(std::visit([](const auto& each) { return markdown_of(each); }, block));
    std::erase(blocks, "");
    if (blocks.empty()) continue;
    // A lead that a terminal leaves out explains a page's pictures.
    if (!section.heading.empty()) parts.push_back("### " + markdown_of(Text{section.heading}));
    if (section.in_terminal && !section.lead.empty())
      parts.push_back(markdown_of(Text{section.lead}));
    parts.insert(parts.end(), blocks.begin(), blocks.end());
  }
  return joined(parts, "\n");
}

}  // namespace cubeprobe::views
