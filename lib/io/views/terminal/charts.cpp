#include "lib/io/views/terminal/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "lib/base/text.hpp"

namespace cubeprobe::views {
namespace {

constexpr std::size_t chart_rows = 4;

// A size in its shortest form, such as "8K" or "2M".
std::string terse_size(double bytes) {
  std::string text = ChartAxis{.unit = "B"}.format(bytes);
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

// The width of a row's id, and of a column's id when the cells show only shades.
constexpr std::size_t id_width = 6;

}  // namespace

std::vector<std::string> column_chart(const Chart& chart, const Curve& curve, const Style& style) {
  constexpr std::array blocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto [least, most] = std::ranges::minmax(curve.marks, {}, &Mark::y);
  const bool logarithmic = chart.y.spacing == Spacing::decades;
  const auto height = [&, floor = least.y / 2, top = most.y](double y) {
    return logarithmic ? std::log(y / floor) / std::log(top / floor) : y / top;
  };
  std::vector<std::string> lines(chart_rows + 3);
  lines[0] = printable(fmt::format("{} by {}", curve.caption, chart.x.label));
  lines[1] = printable(range_text({&curve, 1}, chart.y)) + (logarithmic ? ", log scale" : "");
  const bool by_time = chart.x.spacing == Spacing::duration;
  const std::vector<Mark> columns = by_time ? points_by_time(curve) : points_by_size(curve);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const Mark& mark = columns[column];
    const long eighths = std::max(std::lround(height(mark.y) * chart_rows * 8), 1L);
    for (std::size_t row = 0; row < chart_rows; ++row) {
      const long part = std::clamp(eighths - static_cast<long>(8 * row), 0L, 8L);
      lines[1 + chart_rows - row] += blocks.at(static_cast<std::size_t>(part));
    }
    const std::size_t room = by_time ? 10 : 6;
    if (column % room == 0 && column + room - 1 <= chart_columns)
      lines.back() += padded(by_time ? chart.x.format(mark.x) : terse_size(mark.x), room);
  }
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string line = padded(lines[at], chart_columns + 1);
    const bool has_bars = at >= 2 && at < 2 + chart_rows;
    lines[at] =
        has_bars ? style.paint_bars(line) : style.paint(at == 0 ? Tone::plain : Tone::faint, line);
  }
  return lines;
}

Table bar_chart(const Chart& chart) {
  const double top = range_of(chart.curves, &Mark::y).high;
  Table table{{{}, {"", Role::number}, {}, {"", Role::number}, {"", Role::note}},
              {},
              chart.title_with_axes()};
  for (const Curve& curve : chart.curves) {
    for (const Mark& mark : curve.marks) {
      table.rows.push_back({&mark == curve.marks.data() ? curve.label : "", chart.x.format(mark.x),
                            "", chart.y.format(mark.y), mark.note});
      table.rows.back()[2].bar = mark.y / top;
    }
  }
  return table;
}

std::string shaded_matrix(const MatrixChart& chart, const Style& style) {
  constexpr std::size_t room = round_down(terminal_columns - id_width, id_width);
  const HeatMap map(chart.matrix, room);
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
      paragraph("", map.caption(chart.title)) + style.paint(Tone::faint, finished_line(heading));
  for (std::size_t row = 0; row < map.matrix().values.size(); ++row) {
    text +=
        style.paint(Tone::faint, fmt::format("{:>{}} ", map.matrix().rows.ids[row], id_width - 1));
    for (const std::optional<double>& cell : map.matrix().values[row]) {
      if (numbered) text += fmt::format(" {:>{}}", cell ? map.number(*cell) : "", digits);
      const std::string shade = cell ? shade_of(*cell) : "·";
      text += style.paint_bars(repeats == 2 ? shade + shade : shade);
    }
    text += "\n";
  }
  const bool gaps = map.matrix().measured().size() < ids.size() * map.matrix().values.size();
  return text +
         style.paint(Tone::faint,
                     paragraph("", fmt::format("from {0} {1} {5} to {2} {3} {5}{4}",
                                               shade_of(map.least()), map.number(map.least()),
                                               shade_of(map.most()), map.number(map.most()),
                                               gaps ? ", · not measured" : "", map.unit())));
}

}  // namespace cubeprobe::views
