// A report on one screen: what the machine is, its main figures and its findings.
#pragma once

#include "lib/io/views/terminal/layout.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// This leaves a command a few lines of its own within 60.
inline constexpr std::size_t screen_lines = 55;

// The whole report if it fits in `screen_lines` or `details` is set, and otherwise a summary.
std::string render_for_screen(const Report& report, const Style& style, bool details);

}  // namespace cubeprobe::views
