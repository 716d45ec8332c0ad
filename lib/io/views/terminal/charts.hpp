// Draws charts and matrices in block characters.
#pragma once

#include "lib/io/views/document/chart.hpp"
#include "lib/io/views/terminal/text.hpp"

namespace cubeprobe::views {

// Two charts of this width fit side by side.
inline constexpr std::size_t chart_columns = 39;

// The lines of a curve over sizes or time: a title, a bar for each column, and some labels.
std::vector<std::string> column_chart(const Chart& chart, const Curve& curve, const Style& style);
// A row for each mark. All the bars share one scale, so that the curves can be compared too.
Table bar_chart(const Chart& chart);
std::string shaded_matrix(const MatrixChart& chart, const Style& style);

}  // namespace cubeprobe::views
