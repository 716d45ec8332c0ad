// Parsers for the values that only the command line has. All throw UsageError.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/pool/pool.hpp"

namespace cubeprobe {

// Names from `known`, in its order. "all" stands for every one.
std::vector<std::string> parse_names(std::string_view text, const std::vector<std::string>& known,
                                     std::string_view what);
// Throws Unavailable for a device that is well named but not here.
std::vector<std::string> parse_devices(std::string_view text);
std::vector<std::size_t> parse_workers(std::string_view text);
Switch parse_switch(std::string_view text);
// Text for a report: not empty, and UTF-8.
std::string parse_text(std::string_view text);
std::pair<std::string, std::string> parse_label(std::string_view text);
// Expands a leading "~/", which no shell has done for a config file.
std::filesystem::path parse_path(std::string_view text);
// [FORMAT:]FILE, where the format is json.
std::filesystem::path parse_output(std::string_view text);

}  // namespace cubeprobe
