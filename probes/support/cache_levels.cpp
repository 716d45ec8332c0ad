#include "probes/support/cache_levels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "lib/base/stats/knees.hpp"

namespace cubeprobe::probes {

Bytes CacheLevel::working_set() const {
  if (below == 0 || crowded()) return below + capacity / 2;
  // A guest may have only a small part of the last level that it reports.
  const double middle = std::sqrt(static_cast<double>(below) * static_cast<double>(capacity));
  return std::min(static_cast<Bytes>(middle), (overstated ? 3 : 6) * below);
}

std::vector<std::string> CacheLevel::warnings() const {
  if (!crowded()) return {};
  return {fmt::format("L{} has less than 4 times the room of L{}, so this is a blend of levels.",
                      level, level - 1)};
}

std::optional<std::string> CacheLevel::latency_doubt(double of_memory) const {
  // A chase revisits a line so rarely that others evict it from a shared cache, unlike a stream.
  if (of_memory < 0.5) return std::nullopt;
  return fmt::format(
      "the chase took {:.0f}% of memory's latency, so L{} didn't keep its lines, as when other "
      "guests share it",
      of_memory * 100, level);
}

std::vector<CacheLevel> cache_levels(std::span<const Cpu> workers) {
  struct Use {
    Bytes bytes = 0;
    std::size_t workers = 0;
    bool shared = false;
  };
  std::map<unsigned, std::map<unsigned, Use>> by_level;
  for (const Cpu& cpu : workers) {
    for (const Cache& cache : cpu.caches) {
      if (cache.bytes == 0) continue;  // The size is unknown.
      Use& use = by_level[cache.level][cache.id];
      use = {cache.bytes, use.workers + 1, cache.shared};
    }
  }
  std::vector<CacheLevel> levels;
  for (const auto& [level, caches] : by_level) {
    const auto capacity = [&](const auto& cache) {
      return cache.second.bytes * workers.size() / cache.second.workers;
    };
    const auto& tightest = *std::ranges::min_element(caches, {}, capacity);
    // An L3 is shared even where a hypervisor shows one for each vCPU.
    const bool shared = level >= 3 || std::ranges::any_of(caches, [](const auto& use) {
                          return use.second.shared;
                        });
    levels.push_back({level, tightest.second.bytes, capacity(tightest),
                      levels.empty() ? 0 : levels.back().capacity, !shared});
  }
  return levels;
}

std::vector<Bytes> working_sets(Bytes largest) {
  std::vector<Bytes> sizes;
  for (Bytes size = 8 * kib; size + size / 8 < largest; size += std::bit_floor(size) / 2) {
    sizes.push_back(size);
  }
  sizes.push_back(largest);
  return sizes;
}

std::vector<CacheSize> found_cache_sizes(const Series& curve, std::span<const CacheLevel> levels) {
  std::vector<double> sizes;
  std::vector<double> rates;
  for (const auto& [size, rate, peak] : curve.points) {
    sizes.push_back(size);
    rates.push_back(rate);
  }
  std::vector<double> reaches;
  for (const CacheLevel& level : levels) {
    // A curve must extend to twice a level's reach to show its knee.
    if (static_cast<double>(level.reach()) * 2 > sizes.back()) break;
    reaches.push_back(static_cast<double>(level.reach()));
  }
  const auto knees = stats::match_knees(stats::find_knees(sizes, rates), reaches);
  std::vector<CacheSize> found;
  for (std::size_t index = 0; index < knees.size(); ++index) {
    const CacheLevel& level = levels[index];
    CacheSize& size = found.emplace_back(CacheSize{level.level, {}, level.each});
    if (const auto knee = knees[index]) {
      const double own_part = static_cast<double>(size.reported) / reaches[index];
      size.found = static_cast<Bytes>(*knee * own_part);
    }
  }
  return found;
}

std::vector<std::string> cache_size_warnings(std::span<const CacheSize> sizes) {
  std::vector<std::string> warnings;
  for (const auto& [level, found, reported] : sizes) {
    // The fall from the last level to memory is gradual, and so is harder to place.
    const double leeway = level < 3 ? 1.5 : 2;
    const double ratio = static_cast<double>(found.value_or(0)) / static_cast<double>(reported);
    if (ratio >= 1 / leeway && ratio <= leeway) continue;
    warnings.push_back(fmt::format(
        "The machine reports an L{} of {}, but the curve shows {}. {}", level,
        format_size(reported), found ? format_size(*found) : "no knee for it",
        ratio > 1
            ? "The workers may have several such caches, as when a host spreads a guest's vCPUs."
            : "Other work can take part of a cache, and a guest reports its host's."));
  }
  return warnings;
}

Description describe_level(const std::string& access, const std::string& level) {
  return {.kind = ResultKind::cache,
          .title = fmt::format("{} {}", level, access),
          .row = access,
          .column = level,
          .roof = access == "read" ? level : "",
          .headline = access == "read" && level != "cache"};
}

}  // namespace cubeprobe::probes
