// Which files are read, when the user names files and folders of reports.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace cubeprobe::formats {

struct Listing {
  std::vector<std::filesystem::path> files;   // Each once, and those of a folder sorted by name.
  std::vector<std::filesystem::path> others;  // In a folder, but with a name that isn't a report's.
};

// A folder stands for the files in and below it that end in .json, .jsonl, .ndjson, .gz or
// `further`, and must hold at least one. Hidden files and cubeprobe's other outputs are in neither
// list. Throws UsageError.
Listing list_files(std::span<const std::filesystem::path> paths,
                   std::string_view further = ".json");
inline std::vector<std::filesystem::path> saved_files(
    std::span<const std::filesystem::path> paths) {
  return list_files(paths).files;
}

// Logs a warning that names `others`, since any of them could be a report.
void warn_of_others(const Listing& listing);

}  // namespace cubeprobe::formats
