// How much cache the workers really have. What a machine reports is only where the estimate starts:
// a guest may show its host's whole L3, or one for each vCPU, or a small part of what it can use.
#pragma once

#include <optional>
#include <span>

#include "lib/machine/topology.hpp"

namespace cubeprobe::probes {

class CacheEstimate {
 public:
  CacheEstimate() = default;
  // `total`, if given, replaces the estimate. It was measured, or used by an earlier sweep.
  CacheEstimate(std::span<const Cpu> workers, std::optional<Bytes> total);

  // The size of all the workers' caches at all levels, with each cache counted once.
  [[nodiscard]] Bytes total() const { return total_; }
  [[nodiscard]] Bytes reported() const { return reported_; }
  // The cache that these workers can fill when they run alone.
  [[nodiscard]] Bytes within_reach_of(std::span<const Cpu> some) const;
  // One node's part of the total. A cache that spans nodes is divided among them.
  [[nodiscard]] Bytes share_of_node(std::span<const Cpu> workers, std::optional<NodeId> node) const;

 private:
  Bytes reported_ = 0;
  Bytes total_ = 0;
  std::size_t clusters_ = 1;
};

// The total cache that these CPUs report, plus a typical last level if they report none.
Bytes cache_bytes_or_guess(std::span<const Cpu> cpus);

}  // namespace cubeprobe::probes
