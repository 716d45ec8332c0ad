// Lays out what a sweep would measure, and what the cache has kept of earlier ones.
#pragma once

#include <filesystem>
#include <span>

#include "lib/io/views/document/document.hpp"
#include "lib/report/tuning.hpp"

namespace cubeprobe::views {

// One device's part of a sweep that is not run.
struct DryRun {
  DeviceReport device;
  // One that would be measured has empty figures. `arrays` has an entry for each.
  std::vector<Result> results;
  std::vector<std::size_t> arrays;
  std::vector<std::size_t> worker_counts;
  Bytes footprint = 0;
  Seconds time{};
  bool may_overrun = false;  // The time is too short to give every result its one round.
  bool may_grow = false;     // The arrays grow if the caches prove larger than they seem.
};

Document dry_run_document(const DryRun& run);

// `entries` are shown in their order. `other_files` counts the rest of the cache's folder.
Document cache_document(const DeviceReport& device,
                        std::span<const std::pair<ResultId, CacheEntry>> entries,
                        const TunedPrograms& programs, const std::filesystem::path& file,
                        std::size_t other_files);

}  // namespace cubeprobe::views
