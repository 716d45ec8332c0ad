// Reads and writes a fleet's files. Only each host's newest report is kept in memory.
#pragma once

#include "lib/analysis/fleet/inventory.hpp"
#include "lib/io/formats/saved.hpp"

namespace cubeprobe::formats {

// Throws UsageError.
Roll read_roll(const Json& document);

std::string roll_to_text(const Roll& roll);

// Whether the file holds what `fleet report` wrote, which is no input to a later one.
bool is_fleet_report(const std::filesystem::path& file);

// A damaged file is noted in the inventory. Throws UsageError for a path that isn't there, and if
// no file can be read.
fleet::FleetInventory load_fleet(std::span<const std::filesystem::path> paths);

// What `fleet report --json` prints.
std::string fleet_json(const fleet::Fleet& fleet);

}  // namespace cubeprobe::formats
