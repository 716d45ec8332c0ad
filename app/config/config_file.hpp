// Config files and presets: JSON objects whose keys are the long flag names.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "app/config/layers.hpp"

namespace cubeprobe::app {

// The presets in configs/, by name. The build generates this function.
const std::map<std::string, std::string_view>& presets();
std::vector<std::string> preset_names();

// Both throw a UsageError that names the file and the key.
Layer load_config(const std::string& preset_or_file);
Layer parse_config(std::string_view text, const std::string& file_name);

}  // namespace cubeprobe::app
