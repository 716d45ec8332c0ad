// What `tune --json` prints.
#pragma once

#include "lib/base/json.hpp"
#include "lib/report/tuning.hpp"

namespace cubeprobe::formats {

// `prefix` starts the program with the best setting, in a shell.
Json tuning_to_json(const Tuning& tuning, std::span<const std::string> prefix);

}  // namespace cubeprobe::formats
