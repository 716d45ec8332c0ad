#include "probes/engine/cache_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace cubeprobe::probes {
namespace {

Bytes unreported_last_level(std::span<const Cpu> cpus) {
  const bool reported = std::ranges::any_of(cpus, [](const Cpu& cpu) {
    return std::ranges::any_of(cpu.caches, [](const Cache& cache) {
      return cache.bytes > 0 && (cache.shared || cache.level >= 3);
    });
  });
  return reported ? 0 : 32 * mib;
}

// The most cache that these workers plausibly have. Measurement finds the few machines with more.
Bytes plausible_bytes(std::span<const Cpu> workers) {
  constexpr Bytes most_for_each_core = 16 * mib;
  // An L3 for each core is nearly always a hypervisor's invention.
  constexpr Bytes most_of_an_unshared_l3 = 2 * mib;
  constexpr Bytes always_plausible = 64 * mib;
  struct Use {
    Cache cache;
    std::set<unsigned> cores;
  };
  std::map<unsigned, Use> uses;
  for (const Cpu& cpu : workers) {
    for (const Cache& cache : cpu.caches) {
      uses.try_emplace(cache.id, Use{cache}).first->second.cores.insert(cpu.core);
    }
  }
  Bytes total = unreported_last_level(workers);
  for (const auto& [id, use] : uses) {
    const bool invented = use.cache.level >= 3 && !use.cache.shared;
    total += std::min(use.cache.bytes,
                      invented ? most_of_an_unshared_l3 : most_for_each_core * use.cores.size());
  }
  return std::max(total, always_plausible);
}

std::size_t count_clusters(std::span<const Cpu> cpus) {
  std::set<unsigned> clusters;
  for (const Cpu& cpu : cpus) clusters.insert(cpu.cluster);
  return clusters.size();
}

}  // namespace

Bytes cache_bytes_or_guess(std::span<const Cpu> cpus) {
  return cache_bytes(cpus) + unreported_last_level(cpus);
}

CacheEstimate::CacheEstimate(std::span<const Cpu> workers, std::optional<Bytes> total)
    : reported_(cache_bytes_or_guess(workers)),
      total_(total ? *total : std::min(reported_, plausible_bytes(workers))),
      clusters_(count_clusters(workers)) {}

Bytes CacheEstimate::within_reach_of(std::span<const Cpu> some) const {
  const Bytes theirs = cache_bytes_or_guess(some);
  if (total_ < reported_) return std::min(theirs, total_);
  return theirs + (total_ - reported_) * count_clusters(some) / clusters_;
}

Bytes CacheEstimate::share_of_node(std::span<const Cpu> workers, std::optional<NodeId> node) const {
  std::map<unsigned, double> users;
  for (const Cpu& cpu : workers) {
    for (const Cache& cache : cpu.caches) ++users[cache.id];
  }
  const double guess_for_each =
      static_cast<double>(unreported_last_level(workers)) / static_cast<double>(workers.size());
  double bytes = 0;
  for (const Cpu& cpu : workers) {
    if (cpu.node != node) continue;
    bytes += guess_for_each;
    for (const Cache& cache : cpu.caches)
      bytes += static_cast<double>(cache.bytes) / users.at(cache.id);
  }
  return static_cast<Bytes>(
      std::llround(bytes * static_cast<double>(total_) / static_cast<double>(reported_)));
}

}  // namespace cubeprobe::probes
