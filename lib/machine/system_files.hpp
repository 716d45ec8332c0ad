// Numbers and numbered folders in sysfs.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {

inline std::optional<std::uint64_t> number_in(const std::filesystem::path& file) {
  return to_number(read_system_file(file));
}

// The entries of `folder` that are named `prefix` and a number, such as "cpu12", by that number.
inline std::map<unsigned, std::filesystem::path> numbered_in(const std::filesystem::path& folder,
                                                             std::string_view prefix) {
  std::map<unsigned, std::filesystem::path> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    if (const auto number = to_number(name.substr(prefix.size())))
      found[static_cast<unsigned>(*number)] = entry.path();
  }
  return found;
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace cubeprobe
