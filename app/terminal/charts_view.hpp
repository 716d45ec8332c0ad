// Curves as small charts, and matrices as shaded tables.
#pragma once

#include <span>

#include "app/terminal/layout.hpp"
#include "lib/results/report.hpp"

namespace cubeprobe {

// The charts of those that have any, each after a blank line.
std::string render_charts(std::span<const Result> results, const Style& style);

}  // namespace cubeprobe
