// Draws charts and heat maps in block characters.
#pragma once

#include "lib/io/views/model/charts.hpp"
#include "lib/io/views/terminal/layout.hpp"

namespace cubeprobe::views {

// Curves over sizes become small plots, two abreast, and others bars. Each follows a blank line.
std::string render_charts(std::span<const Chart> charts, const Style& style);
std::string render_matrix(const std::string& title, const Matrix& matrix, const Style& style);

}  // namespace cubeprobe::views
