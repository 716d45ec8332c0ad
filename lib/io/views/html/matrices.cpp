// Draws a matrix as a heat map.
#include <algorithm>

#include "lib/io/views/html/cards.hpp"

namespace cubeprobe::views {

Markup matrix_card(const MatrixChart& chart) {
  const std::string& title = chart.title;
  const HeatMap map(chart.matrix, 64);
  const Matrix& matrix = map.matrix();
  constexpr double left = 46;
  constexpr double top = 34;
  constexpr double full_width = 350;
  const std::size_t columns = matrix.columns.ids.size();
  const double width = (full_width - left) / static_cast<double>(columns);
  const double height = std::min(width, 40.0);
  // A digit is about 6 SVG units wide, and a number needs some room on either side.
  const bool numbered = width >= 6.5 * static_cast<double>(map.number(map.most()).size()) + 4;
  const auto stride = static_cast<std::size_t>(1 + 22 / width);
  const auto at = [](std::size_t index, double size) { return static_cast<double>(index) * size; };
  const double bottom = top + at(matrix.values.size(), height);

  Markup svg = markup(
      R"svg(<text x="{}" y="10">to {}</text><text transform="translate(10 {:.0f}) rotate(-90)">from {}</text>)svg",
      (left + full_width) / 2, matrix.columns.label, (top + bottom) / 2, matrix.rows.label);
  for (std::size_t column = 0; column < columns; column += stride) {
    svg += markup(R"(<text x="{:.1f}" y="{}">{}</text>)", left + at(column, width) + width / 2,
                  top - 6, matrix.columns.ids[column]);
  }
  for (std::size_t row = 0; row < matrix.values.size(); ++row) {
    const double y = top + at(row, height);
    if (row % stride == 0) {
      svg += markup(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", left - 6,
                    y + height / 2 + 3.5, matrix.rows.ids[row]);
    }
    for (std::size_t column = 0; column < columns; ++column) {
      const std::optional<double>& cell = matrix.values[row][column];
      if (!cell) continue;
      const double x = left + at(column, width);
      const std::string value = format_rate(*cell, matrix.unit);
      svg += markup(R"(<rect class="cell" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" )"
                    R"(fill-opacity="{:.2f}"><title>{} {} to {} {}: {}</title></rect>)",
                    x, y, width * 0.96, height * 0.96, 0.14 + 0.6 * map.shade(*cell),
                    matrix.rows.label, matrix.rows.ids[row], matrix.columns.label,
                    matrix.columns.ids[column], value);
      if (!numbered) continue;
      svg += markup(R"(<text class="figure" x="{:.1f}" y="{:.1f}">{}</text>)", x + width * 0.48,
                    y + height / 2 + 3, map.number(*cell));
    }
  }
  return html_card(
      title,
      fmt::format("{} to {} {}{}", map.number(map.least()), map.number(map.most()), map.unit(),
                  map.caveat()),
      markup(R"(<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}">{}</svg>)", full_width,
             bottom, title, svg),
      fmt::format("From each {} (down) to each {} (across); a stronger colour is a larger figure.",
                  matrix.rows.label, matrix.columns.label));
}

}  // namespace cubeprobe::views
