#include "lib/io/views/terminal/terminal.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "lib/base/text.hpp"
#include "lib/io/views/terminal/charts.hpp"

namespace cubeprobe::views {
namespace {

// The first column is as wide as those of its labels that leave room for the other columns.
std::vector<std::size_t> column_widths(const Table& table) {
  constexpr std::size_t widest_label_of_prose = 26;
  std::vector<std::size_t> widths(table.columns.size());
  for (const Row& row : table.rows) {
    for (std::size_t at = 1; at < row.size(); ++at)
      widths[at] = std::max(widths[at], width_of(row[at].text));
  }
  const std::size_t others = std::reduce(widths.begin(), widths.end()) + 2 * (widths.size() - 1);
  const std::size_t room = table.columns.back().role == Role::prose
                               ? widest_label_of_prose
                               : terminal_columns - std::min(others, terminal_columns);
  for (const Row& row : table.rows) {
    if (const std::size_t width = width_of(row[0].text); row.size() > 1 && width <= room)
      widths[0] = std::max(widths[0], width);
  }
  return widths;
}

// Drops columns of details, last first, until the first heading, every short label and all but a
// few long ones have room. The first row has the headings.
void drop_details_until_it_fits(Table& table) {
  std::vector<Row>& rows = table.rows;
  std::size_t room = column_widths(table).front();
  const auto overflows = [&](const Row& row) {
    return row.size() > 1 && width_of(row[0].text) > room;
  };
  const auto is_cramped = [&] {
    constexpr std::size_t short_label = 12;
    constexpr std::ptrdiff_t most_long_labels = 10;
    const auto must_fit = [&](const Row& row) {
      return overflows(row) && (width_of(row[0].text) <= short_label || &row == rows.data());
    };
    return std::ranges::any_of(rows, must_fit) ||
           std::ranges::count_if(rows, overflows) > most_long_labels;
  };
  for (auto at = std::ssize(table.columns) - 1; at > 0 && is_cramped(); --at) {
    if (!table.columns[static_cast<std::size_t>(at)].detail) continue;
    table.columns.erase(table.columns.begin() + at);
    for (Row& row : rows) {
      if (std::ssize(row) > at) row.erase(row.begin() + at);
    }
    room = column_widths(table).front();
  }
}

// Gives each cell the text and tone that it is printed in, and makes the headings a row.
Table as_printed(Table table) {
  for (Row& row : table.rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      Cell& cell = row[at];
      cell.text = cell.bar ? bar(*cell.bar, 24) : printable(cell.text);
      if (table.columns[at].role == Role::value) cell.tone = Tone::strong;
      if (table.columns[at].role == Role::note) cell.tone = Tone::faint;
    }
  }
  if (std::ranges::all_of(table.columns, &std::string::empty, &Column::heading)) return table;
  Row& headings = *table.rows.emplace(table.rows.begin());
  for (const Column& column : table.columns)
    headings.emplace_back(printable(column.heading), Tone::faint);
  drop_details_until_it_fits(table);
  return table;
}

std::string row_text(const Row& row, std::span<const Column> columns,
                     std::span<const std::size_t> widths, const Style& style) {
  std::string line;
  for (std::size_t at = 0, indent = 0; at < row.size(); indent += widths[at++] + 2) {
    const Cell& cell = row[at];
    if (columns[at].role == Role::prose && !trim(cell.text).empty()) {
      const std::string lines = paragraph(padded("", indent), cell.text);
      return line + style.paint(cell.tone, lines.substr(std::min(indent, lines.size() - 1)));
    }
    const std::string text =
        cell.bar ? style.paint_bars(cell.text) : style.paint(cell.tone, cell.text);
    const std::string padding(widths[at] - width_of(cell.text), ' ');
    line += (columns[at].right_aligned() ? padding + text : text + padding) + "  ";
  }
  return finished_line(line);
}

// A label that is too long for the first column gets a line of its own.
std::string table_text(Table table, const Style& style) {
  const std::vector<std::size_t> widths = column_widths(table);
  std::string text =
      table.title.empty() ? "" : style.paint(Tone::faint, paragraph("", table.title));
  for (Row& row : table.rows) {
    if (row.size() == 1 || width_of(row[0].text) > widths[0])
      text += finished_line(std::exchange(row[0].text, {}));
    if (row.size() > 1) text += row_text(row, table.columns, widths, style);
  }
  return text;
}

// Draws the blocks of one section. Blank lines set tables and charts apart from the rest.
class TerminalSection {
 public:
  explicit TerminalSection(const Style& style) : style_(style) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  void operator()(const Masthead& masthead) {
    if (masthead.in_terminal)
      (*this)(Text{masthead.title + " at " + masthead.created_at, Tone::faint});
  }
  void operator()(const Banner& banner) {
    (*this)(Text{banner.headline + (banner.sentence.empty() ? "" : ": ") + banner.sentence,
                 banner.tone});
  }
  void operator()(const Text& text) {
    if (text.text.empty() && text.label.empty()) return;
    write(style_.paint(text.tone, text.wraps ? paragraph(text.label, text.text)
                                             : finished_line(printable(text.label + text.text))),
          false);
    for (const std::string& more : text.more)
      write(paragraph(padded("", width_of(text.label)), more), false);
  }
  void operator()(const List& list) {
    for (Text item : list.items) {
      if (item.label.empty()) item.label = "- ";
      (*this)(item);
    }
  }
  void operator()(const Table& table) {
    if (!table.rows.empty() && !table.folded) write(table_text(as_printed(table), style_), true);
  }
  void operator()(const Chart& chart) {
    if (chart.x.spacing == Spacing::sizes || chart.x.spacing == Spacing::duration) {
      for (const Curve& curve : chart.curves) write_abreast(column_chart(chart, curve, style_));
    } else if (chart.is_plain()) {
      (*this)(bar_chart(chart));
    }
  }
  void operator()(const MatrixChart& chart) { write(shaded_matrix(chart, style_), true); }
  void operator()(const Panel& /*unused*/) {}

 private:
  void write(const std::string& lines, bool apart) {
    if (!text_.empty() && (apart || last_was_apart_)) text_ += "\n";
    last_start_ = text_.size();
    text_ += lines;
    last_was_apart_ = apart;
    left_chart_.clear();
  }

  // Redraws the chart before with this one beside it, if both are narrow enough.
  void write_abreast(const std::vector<std::string>& chart) {
    const bool is_narrow = width_of(chart.front()) <= chart_columns + 1;
    const bool paired = is_narrow && !left_chart_.empty();
    std::string lines;
    for (std::size_t at = 0; at < chart.size(); ++at)
      lines += finished_line((paired ? left_chart_[at] : "") + chart[at]);
    if (paired) {
      text_.replace(last_start_, std::string::npos, lines);
      left_chart_.clear();
      return;
    }
    write(lines, true);
    if (is_narrow) left_chart_ = chart;
  }

  Style style_;
  std::string text_;
  std::size_t last_start_ = 0;  // Where the last block starts in `text_`.
  bool last_was_apart_ = false;
  std::vector<std::string> left_chart_;  // The last block, if it is a chart with room beside it.
};

}  // namespace

std::string terminal_text(const Document& document, const Style& style) {
  std::vector<std::string> parts;
  for (const Section& section : document.sections) {
    TerminalSection body(style);
    for (const Block& block : section.blocks) std::visit(body, block);
    if (body.text().empty()) continue;
    TerminalSection head(style);
    if (section.in_terminal) {
      head(Text{section.heading, Tone::strong});
      head(Text{section.lead, Tone::faint});
    }
    parts.push_back(head.text() + body.text());
  }
  return joined(parts, "\n");
}

}  // namespace cubeprobe::views
