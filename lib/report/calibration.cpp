#include "lib/report/calibration.hpp"

#include "lib/report/wording.hpp"

namespace cubeprobe {
namespace {

bool same_choice(const CachedPoint& one, const CachedPoint& other) {
  return one.workers == other.workers && one.variant == other.variant;
}

double better_of(const Result& result, double one, double other) {
  return result.higher_is_better ? std::max(one, other) : std::min(one, other);
}

CacheEntry entry_of(const Result& result, const Figures& figures, const DeviceReport& device,
                    const std::string& time) {
  const auto to_cached = [&](const Point& point) {
    WorkerSet positions = positions_of(device.machine.topology.cpus, point.cpus);
    if (positions == first_workers(positions.size())) positions.clear();
    return CachedPoint{point.workers, point.variant, point.value, positions};
  };
  CacheEntry entry{.fastest = to_cached(figures.fastest),
                   .saturating = to_cached(figures.saturating()),
                   .saturation_reached = figures.saturation_reached(),
                   .series = figures.charts.series,
                   .unit = result.unit,
                   .footprint_bytes = result.footprint_bytes,
                   .circumstances = {device.conditions.power_source, device.conditions.governor,
                                     result.exceeds_cache},
                   .found_at = time,
                   .measured_at = time,
                   .version = result.version,
                   .host_placement = figures.host_placement};
  double best = figures.peak();
  for (const PlacedValue& other : figures.in_other_placements)
    best = better_of(result, best, other.peak);
  entry.best = best;
  if (const Point* const point = figures.plain_loop()) entry.plain_loop = to_cached(*point);
  if (const Point* const point = figures.ordinary_stores())
    entry.ordinary_stores = to_cached(*point);
  for (const Point& shape : figures.shapes()) entry.shapes.push_back(to_cached(shape));
  return entry;
}

// Raises the peaks of `entry` to those of `other`, if that can be trusted and did the same work.
CacheEntry with_best_of(CacheEntry entry, const CacheEntry& other, const Result& result) {
  if (!reusable(other, entry.circumstances) || other.footprint_bytes != entry.footprint_bytes)
    return entry;
  entry.best = better_of(result, entry.best.value_or(entry.fastest.value),
                         other.best.value_or(other.fastest.value));
  if (!entry.series || !other.series) return entry;
  for (Series::Point& point : entry.series->points) {
    const auto same = std::ranges::find(other.series->points, point.x, &Series::Point::x);
    if (same != other.series->points.end())
      point.peak = std::max(point.peak.value_or(point.y), same->peak.value_or(0));
  }
  return entry;
}

}  // namespace

std::vector<CpuId> CachedPoint::cpus(const Machine& machine) const {
  if (machine.topology.cpus.empty()) return {};  // A GPU has no CPUs.
  return cpu_ids(
      cpus_of(machine.topology.cpus, positions.empty() ? first_workers(workers) : positions));
}

bool reusable(const CacheEntry& entry, const Circumstances& now) {
  return !entry.provisional && entry.circumstances == now;
}

bool trusted(const CacheEntry& entry, const Conditions& now) {
  return reusable(entry,
                  Circumstances{now.power_source, now.governor, entry.circumstances.exceeds_cache});
}

Calibration configurations_of(const Report& report, const DeviceReport& now) {
  Calibration found;
  const DeviceReport* const then = find_device(report, now.id);
  if (then == nullptr) return found;
  for (const auto* const results : {&report.results, &report.yardsticks}) {
    for (const Result& result : *results) {
      if (result.figures() == nullptr || result.id.device != now.id) continue;
      CacheEntry& entry = found[result.id] =
          entry_of(result, *result.figures(), *then, report.created_at);

      entry.circumstances = {now.conditions.power_source, now.conditions.governor,
                             result.exceeds_cache};
    }
  }
  return found;
}

bool is_fit_to_cache(const Result& result, const Trust& trust) {
  const Figures* const figures = trust.figures_of(result);
  return figures != nullptr && !figures->provisional && figures->sampling.span >= least_kept_span;
}

std::optional<CacheEntry> updated_entry(const std::optional<CacheEntry>& stored,
                                        const Result& result, const Trust& trust,
                                        const DeviceReport& device, const std::string& time) {
  if (result.figures() == nullptr) return std::nullopt;
  CacheEntry entry = entry_of(result, *result.figures(), device, time);
  entry.provisional = !is_fit_to_cache(result, trust);

  // Figures of another version mean something else, so even unreliable new ones replace them.
  if (stored && stored->version != result.version) return entry;
  if (result.figures()->source == Source::cache) {
    // Only the figures are new. Meanwhile another sweep may have searched, or cleared the cache.
    if (!stored || entry.provisional) return std::nullopt;
    if (!same_choice(stored->fastest, entry.fastest) ||
        !same_choice(stored->saturating, entry.saturating))
      return with_best_of(*stored, entry, result);
    entry.found_at = stored->found_at;
    return with_best_of(entry, *stored, result);
  }
  // A job whose memory limit kept its arrays in cache must not replace memory's figures.
  const bool weaker = stored && (entry.provisional ||
                                 (stored->circumstances.exceeds_cache && !result.exceeds_cache));
  if (weaker) return std::nullopt;
  return stored ? with_best_of(entry, *stored, result) : entry;
}

}  // namespace cubeprobe
