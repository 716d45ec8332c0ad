// Reading files within a limit, and replacing them so that no reader sees half of one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "lib/base/units.hpp"

namespace cubeprobe {

// Throws a UsageError that names the file if it can't be read or is longer than `limit`.
std::string read_file(const std::filesystem::path& path, Bytes limit);
// A file of /proc or /sys, trimmed. Empty where this kernel doesn't offer it.
std::string read_system_file(const std::filesystem::path& path);

// Both functions throw Unavailable and follow links. A device or pipe is written in place, and so
// is a file that can be written but not replaced, such as one mounted into a container.
void require_writable(const std::filesystem::path& path);
void write_atomically(const std::filesystem::path& path, std::string_view content);

// Whether it is a regular file, and not the one that standard output or error is written to.
bool is_ordinary_file(const std::filesystem::path& path);

}  // namespace cubeprobe
