// What the cache keeps of a result, and the rules for using and replacing it. No files here.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/machine/worker_set.hpp"
#include "lib/report/report.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe {

// A machine's speed wanders over tens of milliseconds, so a shorter measurement isn't cached.
inline constexpr Seconds least_kept_span = std::chrono::milliseconds(100);

// A Point with positions in the placement order instead of CPU ids.
struct CachedPoint {
  std::size_t workers = 0;
  std::string variant;
  double value = 0;
  WorkerSet positions;  // Empty means the first `workers` positions.

  [[nodiscard]] std::vector<CpuId> cpus(const Machine& machine) const;
};

// The conditions, beyond the fingerprint, that must still hold for a cached choice to be valid.
struct Circumstances {
  std::string power_source;
  std::string governor;
  bool exceeds_cache = false;
  bool operator==(const Circumstances&) const = default;
};

struct CacheEntry {
  CachedPoint fastest;
  CachedPoint saturating;
  bool saturation_reached = false;
  std::optional<CachedPoint> ordinary_stores;
  std::vector<CachedPoint> shapes;
  std::optional<Series> series;
  std::string unit;
  Bytes footprint_bytes = 0;
  Circumstances circumstances;
  bool provisional = false;
  std::string found_at;     // When the search ran.
  std::string measured_at;  // When the figures were taken.
  std::optional<CachedPoint> plain_loop;
  unsigned version = 1;  // Result::version.
  // The best `peak` that any trusted sweep has shown, in any placement. The peaks of `series` are
  // kept likewise. Older releases stored neither.
  std::optional<double> best;
  std::optional<HostPlacement> host_placement;  // Set if it was measured in a guest.
};

using Calibration = std::map<ResultId, CacheEntry>;

// Whether a sweep may skip its search.
bool reusable(const CacheEntry& entry, const Circumstances& now);
// Like `reusable`, assuming that the arrays keep the size that the entry was found at.
bool trusted(const CacheEntry& entry, const Conditions& now);

// The configurations that a report measured, as entries that a sweep under these conditions reuses.
Calibration configurations_of(const Report& report, const DeviceReport& now);

// Whether the result has figures that a later sweep may rely on.
bool is_fit_to_cache(const Result& result, const Trust& trust);

// The entry to cache after `result`, or nothing if `stored` should stay.
std::optional<CacheEntry> updated_entry(const std::optional<CacheEntry>& stored,
                                        const Result& result, const Trust& trust,
                                        const DeviceReport& device, const std::string& time);

}  // namespace cubeprobe
