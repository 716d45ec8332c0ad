// A fleet's files, of which only each host's newest is kept in memory.
#pragma once

#include "lib/fleet/census.hpp"
#include "lib/import/saved.hpp"

namespace cubeprobe {

struct LoadedCensus {
  Census census;
  std::vector<std::filesystem::path> files;  // But for what `fleet report` itself wrote.
};

// Throws a UsageError that names the file.
Roll read_roll(const Json& document, const std::filesystem::path& file);

// A damaged file is noted in the census. Throws UsageError for a path that isn't there, and if no
// file can be read.
LoadedCensus load_census(std::span<const std::filesystem::path> paths,
                         const std::string& group_label);

}  // namespace cubeprobe
