#include "lib/io/views/terminal/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "lib/base/text.hpp"

namespace cubeprobe::views {
namespace {

using Lines = std::vector<std::string>;

// Two charts of this width fit side by side.
constexpr std::size_t chart_columns = 39;
constexpr std::size_t chart_rows = 4;

// A size in its shortest form, such as "8K" or "2M".
std::string terse_size(double bytes) {
  std::string text = format_on({"", "B"}, bytes);
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == 'i' || letter == 'B'; });
  return text;
}

// Picks a point for each column: one per half octave, or per larger step if those don't fit.
std::vector<Mark> points_by_size(const Curve& curve) {
  const auto octave = [](const Mark& mark) { return std::log2(std::max(mark.x, 1.0)); };
  const double first = octave(curve.marks.front());
  const double octaves = std::max(0.0, octave(curve.marks.back()) - first);
  const double step = std::max(0.5, octaves / (chart_columns - 1));
  std::vector<Mark> columns;
  for (long column = 0; column <= std::lround(octaves / step); ++column) {
    const double wanted = first + static_cast<double>(column) * step;
    columns.push_back(std::ranges::min(
        curve.marks, {}, [&](const Mark& point) { return std::abs(octave(point) - wanted); }));
  }
  return columns;
}

// Gives each column the mean of an equal number of points.
std::vector<Mark> points_by_time(const Curve& curve) {
  const std::size_t count = std::min(curve.marks.size(), chart_columns);
  std::vector<Mark> columns(count);
  for (std::size_t column = 0; column < count; ++column) {
    const std::size_t first = column * curve.marks.size() / count;
    const std::size_t end = (column + 1) * curve.marks.size() / count;
    columns[column].x = curve.marks[first].x;
    for (std::size_t at = first; at < end; ++at)
      columns[column].y += curve.marks[at].y / static_cast<double>(end - first);
  }
  return columns;
}

// Draws a curve over sizes or time: a title, a bar for each column, and labels for some columns.
Lines column_chart(const Chart& chart, const Curve& curve, const Style& style) {
  constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto [least, most] = std::ranges::minmax(curve.marks, {}, &Mark::y);
  const bool logarithmic = chart.logarithmic();
  const auto height = [&, floor = least.y / 2, top = most.y](double y) {
    return logarithmic ? std::log(y / floor) / std::log(top / floor) : y / top;
  };
  Lines lines(chart_rows + 3);
  const bool named = curve.result.find(escaped(curve.label, {{' ', "-"}})) != std::string::npos;
  lines[0] = printable(
      fmt::format("{}{} by {}", curve.result, named ? "" : ", " + curve.label, chart.x.label));
  lines[1] =
      printable(range_text({.y = chart.y, .curves = {curve}})) + (logarithmic ? ", log scale" : "");
  const bool by_time = chart.x == time_axis();
  const std::vector<Mark> columns = by_time ? points_by_time(curve) : points_by_size(curve);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto& [x, y, note, role] = columns[column];
    const long eighths = std::max(std::lround(height(y) * chart_rows * 8), 1L);
    for (std::size_t row = 0; row < chart_rows; ++row) {
      const long part = std::clamp(eighths - static_cast<long>(8 * row), 0L, 8L);
      lines[1 + chart_rows - row] += blocks.at(static_cast<std::size_t>(part));
    }
    const std::size_t room = by_time ? 10 : 6;
    if (column % room == 0 && column + room - 1 <= chart_columns)
      lines.back() += padded(by_time ? format_on(chart.x, x) : terse_size(x), room);
  }
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const Ink ink = at >= 2 && at < 2 + chart_rows ? Ink::bars : Ink::faint;
    lines[at] = style.paint(at == 0 ? Ink::plain : ink, padded(lines[at], chart_columns + 1));
  }
  return lines;
}

std::string side_by_side(const std::vector<Lines>& charts) {
  std::string text;
  const auto fits_in_half = [&](std::size_t at) {
    return at < charts.size() && charts[at].front().size() <= chart_columns + 1;
  };
  for (std::size_t at = 0; at < charts.size(); ++at) {
    const bool paired = fits_in_half(at) && fits_in_half(at + 1);
    text += "\n";
    for (std::size_t line = 0; line < charts[at].size(); ++line)
      text += finished_line(charts[at][line] + (paired ? charts[at + 1][line] : ""));
    if (paired) ++at;
  }
  return text;
}

// All the bars share one scale, so that the curves can be compared too.
Table bar_chart(const Chart& chart) {
  const double top = std::ranges::max(chart.all_marks(), {}, &Mark::y).y;
  Table table{{{}, {"", Role::number}, {"", Role::bar}, {"", Role::number}, {"", Role::note}},
              {},
              chart.title};
  if (!chart.title.ends_with(chart.x.label))
    table.title += fmt::format(": {} by {}", chart.y.label, chart.x.label);
  for (const Curve& curve : chart.curves) {
    for (const Mark& mark : curve.marks) {
      table.rows.push_back({&mark == curve.marks.data() ? curve.label : "",
                            format_on(chart.x, mark.x), bar(mark.y / top, 24),
                            format_on(chart.y, mark.y), mark.note});
    }
  }
  return table;
}

// The width of a row's id, and of a column's id when the cells show only shades.
constexpr std::size_t id_width = 6;

}  // namespace

std::string render_charts(std::span<const Chart> charts, const Style& style) {
  std::vector<Lines> in_columns;
  std::string others;
  for (const Chart& chart : charts) {
    if (chart.x.unit != "B" && chart.x != time_axis()) {
      others += "\n" + render_table(bar_chart(chart), style);
      continue;
    }
    for (const Curve& curve : chart.curves) in_columns.push_back(column_chart(chart, curve, style));
  }
  return side_by_side(in_columns) + others;
}

std::string render_matrix(const std::string& title, const Matrix& matrix, const Style& style) {
  constexpr std::size_t room = round_down(terminal_columns - id_width, id_width);
  const HeatMap map(matrix, room);
  const auto shade_of = [&](double value) -> std::string {
    return std::array{"░", "▒", "▓", "█"}.at(static_cast<std::size_t>(map.shade(value) * 3.999));
  };
  // A cell is a blank, its number and its shade. Without room for that, it is only its shade.
  const std::vector<unsigned>& ids = map.matrix().columns.ids;
  const std::size_t digits =
      std::max(map.number(map.most()).size(), std::to_string(std::ranges::max(ids)).size());
  const bool numbered = ids.size() * (digits + 2) <= room;
  const std::size_t repeats = !numbered && 2 * ids.size() <= room ? 2 : 1;

  std::string heading(id_width, ' ');
  for (std::size_t at = 0; at < ids.size(); at += numbered ? 1 : id_width / repeats) {
    heading += numbered ? fmt::format(" {:>{}} ", ids[at], digits)
                        : fmt::format("{:<{}}", ids[at], id_width);
  }
  std::string text =
      "\n" +
      paragraph("", fmt::format("{} in {}: {} (down) to {} (across){}", title, map.unit(),
                                matrix.rows.label, matrix.columns.label, map.caveat())) +
      style.paint(Ink::faint, finished_line(heading));
  for (std::size_t row = 0; row < map.matrix().values.size(); ++row) {
    text +=
        style.paint(Ink::faint, fmt::format("{:>{}} ", map.matrix().rows.ids[row], id_width - 1));
    for (const std::optional<double>& cell : map.matrix().values[row]) {
      if (numbered) text += fmt::format(" {:>{}}", cell ? map.number(*cell) : "", digits);
      const std::string shade = cell ? shade_of(*cell) : "·";
      text += style.paint(Ink::bars, repeats == 2 ? shade + shade : shade);
    }
    text += "\n";
  }
  const bool gaps = map.matrix().measured().size() < ids.size() * map.matrix().values.size();
  return text +
         style.paint(Ink::faint,
                     paragraph("", fmt::format("from {0} {1} {5} to {2} {3} {5}{4}",
                                               shade_of(map.least()), map.number(map.least()),
                                               shade_of(map.most()), map.number(map.most()),
                                               gaps ? ", · not measured" : "", map.unit())));
}

}  // namespace cubeprobe::views
