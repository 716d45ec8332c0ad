// Merges the sources of options. Flags beat the environment, which beats the config file, which
// beats the default preset.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/config/settings.hpp"

namespace cubeprobe::app {

struct Given {
  std::vector<std::string> texts;  // The values, written as on the command line.
  std::string origin;              // For errors: `--size`, or `ci.json: "size"`.
};

// One source's options, by name.
using Layer = std::map<std::string, Given>;

// `config` names a preset or a file, which is laid over `preset`. Throws an Error that names the
// option and its source.
Settings resolve_settings(const Layer& flags, const std::optional<std::string>& config,
                          const std::string& preset = "default");

}  // namespace cubeprobe::app
