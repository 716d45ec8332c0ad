// Terminal output for reports that are set side by side.
#pragma once

#include "lib/analysis/diff.hpp"
#include "lib/io/views/terminal/layout.hpp"

namespace cubeprobe::views {

std::string render_diff(const SideBySide& compared, const Style& style);

}  // namespace cubeprobe::views
