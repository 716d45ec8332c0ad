// Chooses the working sets of a curve, and the working set that measures each level of cache.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/machine/topology.hpp"
#include "lib/report/charts.hpp"
#include "lib/report/description.hpp"

namespace cubeprobe::probes {

// A level of cache, for workers that each have an equal part of a working set.
struct CacheLevel {
  unsigned level = 0;
  Bytes each = 0;           // The size of the cache that fills first.
  Bytes capacity = 0;       // The total working set at which that cache is full.
  Bytes below = 0;          // The capacity of the previous level.
  bool core_bound = false;  // Every cache of this level is private to a core.
  bool overstated = false;  // The workers probably have only a small part of what is reported.

  // Whether the level is too close in size to the previous one to be measured alone.
  [[nodiscard]] bool crowded() const { return capacity < 4 * below; }
  // The largest working set served. A crowded level holds only what the previous level evicts.
  [[nodiscard]] Bytes reach() const { return capacity + (crowded() ? below : 0); }
  // A working set well inside this level, and well beyond the previous one.
  [[nodiscard]] Bytes working_set() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  // A reason to reject a latency that is this fraction of memory's as the level's own, if any.
  [[nodiscard]] std::optional<std::string> latency_doubt(double of_memory) const;
};

// The workers' levels of cache, L1 first.
std::vector<CacheLevel> cache_levels(std::span<const Cpu> workers);

// 8 KiB, 12 KiB, 16 KiB, 24 KiB and so on, and at the end `largest`.
std::vector<Bytes> working_sets(Bytes largest);

// The cache sizes that the knees of a bandwidth curve imply, beside the reported sizes.
std::vector<CacheSize> found_cache_sizes(const Series& curve, std::span<const CacheLevel> levels);
std::vector<std::string> cache_size_warnings(std::span<const CacheSize> sizes);

Description describe_level(const std::string& access, const std::string& level);

}  // namespace cubeprobe::probes
