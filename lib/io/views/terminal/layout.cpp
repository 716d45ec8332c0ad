#include "lib/io/views/terminal/layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "lib/base/text.hpp"

namespace cubeprobe::views {
namespace {

// Every character that tables hold is one column wide, so this counts UTF-8's leading bytes.
std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

Ink ink_of(Role role) {
  if (role == Role::value) return Ink::bold;
  if (role == Role::note) return Ink::faint;
  return role == Role::bar ? Ink::bars : Ink::plain;
}

std::vector<std::size_t> column_widths(std::span<const Row> rows, std::size_t columns) {
  std::vector<std::size_t> widths(columns);
  for (const Row& row : rows) {
    for (std::size_t at = 1; at < row.size(); ++at)
      widths[at] = std::max(widths[at], width_of(row[at]));
  }
  const std::size_t others = std::reduce(widths.begin(), widths.end()) + 2 * (columns - 1);
  for (const Row& row : rows) {
    if (row.size() > 1 && others + width_of(row[0]) <= terminal_columns)
      widths[0] = std::max(widths[0], width_of(row[0]));
  }
  return widths;
}

// While the first heading or even a short label has no room, columns of details go, last first. The
// first row has the headings.
void drop_details_until_it_fits(Table& table) {
  std::vector<Row>& rows = table.rows;
  std::vector<std::size_t> widths = column_widths(rows, table.columns.size());
  const auto is_cramped = [&](const Row& row) {
    constexpr std::size_t short_label = 12;
    const std::size_t width = width_of(row[0]);
    return row.size() > 1 && width > widths[0] && (width <= short_label || &row == rows.data());
  };
  for (auto at = std::ssize(table.columns) - 1; at > 0 && std::ranges::any_of(rows, is_cramped);
       --at) {
    if (!table.columns[static_cast<std::size_t>(at)].detail) continue;
    table.columns.erase(table.columns.begin() + at);
    for (Row& row : rows) {
      if (std::ssize(row) > at) row.erase(row.begin() + at);
    }
    widths = column_widths(rows, table.columns.size());
  }
}

}  // namespace

std::string finished_line(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, width_of(text)), ' ');
}

std::string Style::paint(Ink ink, std::string_view text) const {
  if (!colour || ink == Ink::plain || text.empty()) return std::string(text);
  constexpr std::array codes{0, 1, 2, 36, 33, 31, 32};
  return fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(ink)), text);
}

std::string render_table(Table table, const Style& style) {
  if (table.rows.empty()) return {};
  std::vector<Row>& rows = table.rows;
  const bool headed = !std::ranges::all_of(table.columns, &std::string::empty, &Column::heading);
  if (headed) {
    rows.emplace(rows.begin());
    for (const Column& column : table.columns) rows.front().push_back(column.heading);
  }
  if (headed) drop_details_until_it_fits(table);
  const std::vector<std::size_t> widths = column_widths(rows, table.columns.size());
  std::string text = table.title.empty() ? "" : style.paint(Ink::faint, paragraph("", table.title));
  for (Row& row : rows) {
    if (row.size() == 1 || width_of(row[0]) > widths[0])
      text += finished_line(printable(std::exchange(row[0], {})));
    if (row.size() == 1) continue;
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const Column& column = table.columns[at];
      const std::string cell = style.paint(
          headed && &row == rows.data() ? Ink::faint : ink_of(column.role), printable(row[at]));
      const std::string padding(widths[at] - width_of(row[at]), ' ');
      line += (column.right_aligned() ? padding + cell : cell + padding) + "  ";
    }
    text += finished_line(line);
  }
  return text;
}

std::string bar(double fraction, std::size_t width) {
  constexpr std::array parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<std::size_t>(
      std::lround(std::clamp(fraction, 0.0, 1.0) * static_cast<double>(width * parts.size())));
  std::string text;
  for (std::size_t i = 0; i < eighths / parts.size(); ++i) text += "█";
  return text + parts.at(eighths % parts.size());
}

std::string paragraph(std::string_view lead, std::string_view text) {
  std::string lines;
  std::string line(lead);
  while (!text.empty()) {
    const std::string_view word =
        text.substr(0, std::min(text.find_first_of(" ,"), text.size() - 1) + 1);
    text.remove_prefix(word.size());
    if (word != " " && line.size() > lead.size() &&
        width_of(line) + width_of(word) > terminal_columns) {
      lines += finished_line(line);
      line.assign(lead.size(), ' ');
    }
    line += printable(word);
  }
  return lines + finished_line(line);
}

}  // namespace cubeprobe::views
