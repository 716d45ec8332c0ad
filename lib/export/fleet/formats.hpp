// The output formats of a fleet. Each has a file of its own.
#pragma once

#include "lib/fleet/fleet.hpp"
#include "lib/fleet/roll.hpp"

namespace cubeprobe {

std::string fleet_json(const Fleet& fleet);
std::string fleet_html(const Fleet& fleet);
std::string fleet_prometheus(const Fleet& fleet);
std::string fleet_hostlist(const Fleet& fleet);
std::vector<std::string> hostlist_omissions(const Fleet& fleet);

// As JSON.
std::string roll_to_text(const Roll& roll);

}  // namespace cubeprobe
