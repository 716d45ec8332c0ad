// The tables and the chart of a report's results.
#pragma once

#include <span>

#include "app/terminal/layout.hpp"
#include "lib/results/wording.hpp"

namespace cubeprobe {

using Rows = std::vector<std::vector<std::string>>;

std::string saturation_text(bool reached, std::size_t workers, std::size_t shapes);

// A name too long for the first column gets a line of its own.
void add_named_row(Rows& rows, const std::string& name, std::vector<std::string> cells,
                   std::size_t name_width = 7);

std::string render_results(std::span<const Result> results, const Style& style);

}  // namespace cubeprobe
