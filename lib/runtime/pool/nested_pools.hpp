// Parallel loops over a pool's workers, nested by package and cluster as the Dealer describes.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lib/runtime/pool/index_range.hpp"
#include "lib/runtime/pool/pool.hpp"

namespace cubeprobe {

class NestedPools {
 public:
  // The pool's workers are on `cpus`, in order.
  NestedPools(Pool& pool, std::span<const Cpu> cpus)
      : pool_(&pool), cpus_(cpus.begin(), cpus.end()) {}

  // Calls `body` once for each part, or pair of parts. Waits, and rethrows what a call threw.
  void parallel_for(const Partition& parts, const std::function<void(IndexRange)>& body) const;
  void parallel_for(const Partition& outer, const Partition& inner,
                    const std::function<void(IndexRange, IndexRange)>& body) const;

  [[nodiscard]] Pool& pool() const { return *pool_; }
  [[nodiscard]] std::span<const Cpu> cpus() const { return cpus_; }

 private:
  Pool* pool_;
  std::vector<Cpu> cpus_;
};

}  // namespace cubeprobe
