// The tables and charts of reports that are set side by side.
#pragma once

#include "lib/analysis/diff.hpp"
#include "lib/io/views/model/charts.hpp"
#include "lib/io/views/model/table.hpp"

namespace cubeprobe::views {

inline constexpr const char* diff_legend =
    "Each ratio is to A. Where a result is marked ↓, lower is better. This is no verdict: two runs "
    "on one machine can differ by a tenth or more.";

// "A: node1.json (node1, 2026-01-01T00:00:00Z)", for each side.
std::vector<std::string> side_names(const SideBySide& compared);
// The first side's values, and then a value and a ratio for each of `count` sides from `first`.
Table ratio_table(const SideBySide& compared, std::size_t first, std::size_t count);
Table settings_table(const SideBySide& compared);
// A chart for each shared result that has a curve, with the curve of each side's newest report.
std::vector<Chart> overlaid_charts(const SideBySide& compared);

}  // namespace cubeprobe::views
