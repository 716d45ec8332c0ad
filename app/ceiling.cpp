#include "app/ceiling.hpp"

#include <spdlog/spdlog.h>

#include "lib/report/best_rates.hpp"
#include "probes/curve/cpu.hpp"
#include "probes/launch/cpu.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cache_levels.hpp"
#include "probes/support/result_ids.hpp"

namespace cubeprobe::app {
namespace {

Limit limit_of(const Lookup& lookup, const ResultId& id, const CacheEntry& entry) {
  return {id, best_of(entry, lookup.device().machine), entry.unit, entry.fastest.workers};
}

void warn_if_older(const ResultId& id, const CacheEntry& entry, unsigned version,
                   std::string_view options) {
  if (entry.version >= version || !id.is_of_cpu()) return;
  spdlog::warn(
      "{} was measured by an older method, so a program may beat it; run `cubeprobe sweep {}`",
      id.text(), options);
}

ResultId bandwidth_id(const Lookup& lookup, const std::string& access) {
  return probes::bandwidth_id(access, lookup.device().id);
}

// The access's best cached memory bandwidth, if a working set of `bytes` is beyond the caches.
std::optional<Limit> memory_limit(const Lookup& lookup, const std::string& access, Bytes bytes) {
  const ResultId id = bandwidth_id(lookup, access);
  const CacheEntry* const entry = lookup.find(id);
  if (entry == nullptr || !entry->circumstances.exceeds_cache) return std::nullopt;
  // Only one array's size was shown to be beyond the caches, whatever the machine reports.
  const bool beyond_caches =
      bytes >= entry->footprint_bytes / probes::access_named(access).arrays();
  return beyond_caches ? std::optional(limit_of(lookup, id, *entry)) : std::nullopt;
}

// The cached entry for `id`, or null unless it was measured beyond the caches.
const CacheEntry* entry_in_memory(const Lookup& lookup, const ResultId& id) {
  const auto found = lookup.calibration().find(id);
  const bool usable =
      found != lookup.calibration().end() && found->second.circumstances.exceeds_cache;
  return usable ? &found->second : nullptr;
}

// The hot curve uses one worker per core. Other worker counts, as with SMT, may get more from
// memory, and the part of a working set that misses the caches gains the same amount.
double gain_from_other_workers(const Lookup& lookup, const std::string& access, const Series& hot) {
  const CacheEntry* const memory = entry_in_memory(lookup, bandwidth_id(lookup, access));
  return memory == nullptr
             ? 0
             : std::max(0.0, best_of(*memory, lookup.device().machine) - hot.points.back().y);
}

// Data that fits in a cache can also be read from memory, so the cold rate is a lower bound.
Limit at_least_as_when_cold(const Limit& hot, const Lookup& lookup, const std::string& access,
                            Bytes bytes) {
  const ResultId id = probes::curve_id(access, "cold", lookup.device().id);
  const CacheEntry* const cold = entry_in_memory(lookup, id);
  if (cold == nullptr || !cold->series) return hot;
  const double rate = rate_at(peaks_of(*cold->series), bytes);
  return rate > hot.value ? Limit{id, rate, cold->unit, cold->fastest.workers} : hot;
}

// The levels of cache, for one worker on each core.
std::vector<probes::CacheLevel> levels_of(const Lookup& lookup) {
  const std::span<const Cpu> cpus = lookup.device().machine.topology.cpus;
  return probes::cache_levels(cpus.first(group_by(cpus, &Cpu::core).size()));
}

// Twice what the cores' own caches hold, since the fall to the next level is gradual.
Bytes private_caches(const Lookup& lookup) {
  Bytes most = 0;
  for (const probes::CacheLevel& level : levels_of(lookup)) {
    if (level.core_bound) most = 2 * level.capacity;
  }
  return most;
}

Limit bandwidth_limit(const Lookup& lookup, const Query& query, Bytes bytes) {
  const ResultId curve =
      probes::curve_id(query.access, query.cold ? "cold" : "hot", lookup.device().id);
  if (lookup.device().gpu && query.cold) {
    const ResultId id = bandwidth_id(lookup, query.access);
    return limit_of(lookup, id, lookup.require(id, "--access " + query.access));
  }
  // Far beyond the caches, the memory bandwidth from a default sweep is enough.
  if (!lookup.calibration().contains(curve)) {
    if (const auto memory = memory_limit(lookup, query.access, bytes)) return *memory;
  }
  const CacheEntry& entry =
      lookup.require(curve, fmt::format("--probe curve,compute,launch --access {}", query.access));
  if (!entry.series)
    throw Unavailable("the cache has no curve in {}; sweep with --refresh", curve.text());
  const auto measured = static_cast<Bytes>(entry.series->points.back().x);
  if (bytes > measured && !entry.circumstances.exceeds_cache) {
    throw Unavailable(
        "{} ends at {}, within reach of the caches, since the sweep had too little "
        "memory; it gives no ceiling for {}",
        curve.text(), format_size(measured), format_size(bytes));
  }
  const Series peaks = peaks_of(*entry.series);
  // Cold data comes from memory, so it gains from a better placement as much as memory's rate does.
  const double gain = gain_from_other_workers(lookup, query.access, peaks);
  const double spread =
      may_be_spread(entry, lookup.device().machine) ? 1 + gain / peaks.points.back().y : 1;
  if (query.cold) return {curve, rate_at(peaks, bytes) * spread, entry.unit, entry.fastest.workers};
  warn_if_older(curve, entry, probes::curve::hot_curve_version,
                "--probe curve --access " + query.access);
  const double rate =
      best_rate_at(entry, *entry.series, lookup.device().machine, bytes, private_caches(lookup)) +
      gain;
  return at_least_as_when_cold({curve, rate, entry.unit, entry.fastest.workers}, lookup,
                               query.access, bytes);
}

std::optional<Limit> compute_limit(const Lookup& lookup, const Query& query) {
  if (!query.flops) return std::nullopt;
  const ResultId id = probes::peak_id(name_of(query.precision), lookup.device().id);
  if (!lookup.calibration().contains(id) &&
      lookup.calibration().contains(probes::peak_id("f32", lookup.device().id))) {
    throw Unavailable("there is no peak for {}: the sweep found no native instruction for it",
                      name_of(query.precision));
  }
  return limit_of(lookup, id, lookup.require(id, "--probe compute"));
}

std::optional<Limit> launch_limit(const Lookup& lookup) {
  std::optional<Limit> least;
  for (const auto& [id, entry] : lookup.calibration()) {
    if (!probes::is_launch_overhead(id)) continue;
    if (!least || best_of(entry, lookup.device().machine) < least->value)
      least = limit_of(lookup, id, entry);
  }
  if (least) {
    warn_if_older(least->id, *lookup.find(least->id), probes::launch::launch_version,
                  "--probe launch");
    return least;
  }
  spdlog::warn("launch overhead is left out; `cubeprobe sweep {}--probe launch` measures it",
               lookup.device().gpu ? "--device " + lookup.device().id + " " : "");
  return std::nullopt;
}

Bytes all_caches(const Lookup& lookup) {
  return probes::CacheEstimate(lookup.device().machine.topology.cpus, {}).total();
}

// Up to twice the caches' size, they still serve much of a working set.
bool is_mostly_cached(const Lookup& lookup, const Query& query, Bytes working_set) {
  return !query.cold && working_set <= 2 * all_caches(lookup);
}

// Where memory serves the data, a loop's best rate may need non-temporal stores. Their gain is
// taken from one result, whose two rates were measured in turns.
std::optional<Limit> ordinary_limit(const Lookup& lookup, const Query& query,
                                    const Ceiling& found) {
  const ResultId id = bandwidth_id(lookup, query.access);
  const CacheEntry* const entry = entry_in_memory(lookup, id);
  if (entry == nullptr || !entry->ordinary_stores) return std::nullopt;
  const CachedPoint& ordinary = *entry->ordinary_stores;
  const double share = ordinary.value / entry->fastest.value;
  if (share >= 1 || is_mostly_cached(lookup, query, found.working_set)) return found.memory;
  return Limit{id, found.memory.value * share, entry->unit, ordinary.workers};
}

// What a plain loop sustains in the level of cache that holds the working set, or else in memory.
std::optional<Limit> plain_loop_rate(const Lookup& lookup, const Query& query, Bytes working_set) {
  if (lookup.device().gpu) return std::nullopt;
  const std::vector<probes::CacheLevel> levels = levels_of(lookup);
  const auto holder = std::ranges::find_if(
      levels, [&](const probes::CacheLevel& level) { return working_set <= level.reach(); });
  const bool is_cached = !query.cold && holder != levels.end() && working_set <= all_caches(lookup);
  const ResultId in_memory = bandwidth_id(lookup, query.access);
  const auto plain_loop_of = [&](const ResultId& id) -> std::optional<Limit> {
    const auto entry = lookup.calibration().find(id);
    if (entry == lookup.calibration().end()) return std::nullopt;
    const std::optional<CachedPoint>& plain = entry->second.plain_loop;
    if (!plain) return std::nullopt;
    return Limit{id, plain->value, entry->second.unit, plain->workers};
  };
  if (!is_cached)
    return entry_in_memory(lookup, in_memory) == nullptr ? std::nullopt : plain_loop_of(in_memory);
  auto rate = plain_loop_of(probes::curve_id(query.access, fmt::format("l{}", holder->level)));
  // Towards the end of a level, part of the data already comes from the next.
  const auto hot = lookup.calibration().find(probes::curve_id(query.access, "hot"));
  if (rate && hot != lookup.calibration().end()) {
    if (const std::optional<Series>& curve = hot->second.series)
      rate->value = std::min(rate->value, rate_at(*curve, working_set));
  }
  return rate;
}

// The rate of gathers, at a cache line each. Those that hit the caches are taken to cost nothing.
std::optional<Limit> gather_limit(const Lookup& lookup, const std::string& pages,
                                  double missed_share) {
  const ResultId id = probes::gather_id(pages);
  const CacheEntry* const entry =
      entry_in_memory(lookup, id) == nullptr ? nullptr : lookup.find(id);
  if (entry == nullptr) return std::nullopt;
  return Limit{id, best_of(*entry, lookup.device().machine) * gathered_bytes / missed_share, "B/s",
               entry->fastest.workers};
}

void bound_gathers(Ceiling& found, const Lookup& lookup, const Query& query) {
  const Bytes caches = all_caches(lookup);
  if (is_mostly_cached(lookup, query, found.working_set)) {
    throw UsageError(
        "much of a working set of {} fits in the {} of caches, so memory doesn't bound its "
        "gathers; use --access read, or --cold if they miss",
        format_size(found.working_set), format_size(caches));
  }
  const double missed =
      query.cold ? 1 : 1 - static_cast<double>(caches) / static_cast<double>(found.working_set);
  const auto huge = gather_limit(lookup, "huge", missed);
  const auto small = gather_limit(lookup, "small", missed);
  if (!huge && !small) {
    std::ignore = lookup.require(probes::gather_id("small"), "--probe random");
    throw Unavailable("the random probe had too little memory to get past the caches");
  }
  found.memory = huge && (!small || huge->value > small->value) ? *huge : small.value_or(Limit{});
  if (huge) found.usual = small;
}

}  // namespace

std::vector<std::string> ceiling_accesses() {
  std::vector<std::string> names;
  for (const probes::Access& access : probes::bandwidth_accesses()) names.push_back(access.name);
  names.emplace_back("random");
  return names;
}

Ceiling find_ceiling(const Lookup& lookup, const Query& query, Bytes bytes) {
  Ceiling found{.access = query.access,
                .gathers = query.access == "random",
                .working_set = query.working_set.value_or(bytes),
                .traffic = static_cast<double>(bytes),
                .flops = query.flops,
                .precision = std::string(name_of(query.precision)),
                .measured_time = query.seconds};
  if (found.gathers) {
    if (lookup.device().gpu) throw UsageError("random access is measured only on the CPU");
    bound_gathers(found, lookup, query);
  } else {
    found.memory = bandwidth_limit(lookup, query, found.working_set);
    found.usual = ordinary_limit(lookup, query, found);
    found.plain_loop = plain_loop_rate(lookup, query, found.working_set);
    const probes::Access& access = probes::access_named(query.access);
    if (!query.working_set) found.traffic = found.traffic * access.transfers() / access.arrays();
  }
  const CacheEntry& of_memory = lookup.calibration().at(found.memory.id);
  found.in_guest = of_memory.host_placement.has_value();
  found.allows_for_moves = may_be_spread(of_memory, lookup.device().machine);
  found.compute = compute_limit(lookup, query);
  found.launch = launch_limit(lookup);
  for (const int level : {1, 2, 3}) {
    const auto cached =
        lookup.calibration().find(probes::curve_id(query.access, fmt::format("l{}", level)));
    if (cached != lookup.calibration().end())
      found.cache_rates[level] = best_of(cached->second, lookup.device().machine);
  }
  found.roofline.memory = Seconds(found.traffic / found.memory.value);
  if (found.compute)
    found.roofline.compute = Seconds(query.flops.value_or(0) / found.compute->value);
  if (found.launch) found.roofline.launch = Seconds(found.launch->value);
  return found;
}

}  // namespace cubeprobe::app
