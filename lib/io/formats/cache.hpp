// A cache file's JSON, as configs/cache.schema.json describes it.
#pragma once

#include <string>

#include "lib/base/json.hpp"
#include "lib/report/tuning.hpp"

namespace cubeprobe::formats {

inline constexpr int cache_schema_version = 1;

Json empty_cache_document(const std::string& id, const std::string& name,
                          const std::string& fingerprint);
Json entry_to_json(const CacheEntry& entry);

Json program_to_json(const TunedProgram& program);

bool from_newer_version(const Json& document);
// Throws UsageError unless `document` is a valid cache file for a device with `cpus` usable CPUs.
Calibration calibration_from_json(const Json& document, std::size_t cpus,
                                  const std::string& gpu = "");
TunedPrograms programs_from_json(const Json& document, std::size_t cpus);

}  // namespace cubeprobe::formats
