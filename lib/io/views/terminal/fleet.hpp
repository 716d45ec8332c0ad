// Terminal output for a fleet's run and its report.
#pragma once

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/io/views/terminal/layout.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::views {

std::string render_roll(const Roll& roll, const std::string& folder, const Style& style);
std::string render_fleet(const fleet::Fleet& fleet, const Style& style);

}  // namespace cubeprobe::views
