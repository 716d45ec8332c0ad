// A fleet's run and its report, for people.
#pragma once

#include "app/terminal/layout.hpp"
#include "lib/fleet/fleet.hpp"
#include "lib/fleet/roll.hpp"

namespace cubeprobe {

std::string render_roll(const Roll& roll, const std::string& folder, const Style& style);
std::string render_fleet(const Fleet& fleet, const Style& style);

}  // namespace cubeprobe
