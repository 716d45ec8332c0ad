// How large a case's arrays are, and how they are shared between NUMA nodes.
#pragma once

#include <optional>
#include <vector>

#include "lib/machine/gpu_facts.hpp"
#include "lib/machine/machine.hpp"
#include "probes/engine/cache_estimate.hpp"

namespace cubeprobe::probes {

// Arrays measure memory, and not a cache, once they are this many times the size of the caches.
inline constexpr Bytes cache_multiple = 4;

// Where the next array starts after one of this size. Arrays that start at one offset in a page
// contend for the same cache sets and memory banks, and their loads are mistaken for earlier
// stores. A triad then loses up to a third of its rate. AMD's L1 also can't hold two lines that lie
// a multiple of 256 MiB apart, so the gap is as large as that cache.
constexpr Bytes staggered(Bytes array_bytes) {
  return round_up(array_bytes, 4 * kib) + 32 * kib + 3 * kib;
}

// One node's part of every array.
struct Share {
  std::optional<NodeId> node;
  Bytes array_bytes = 0;  // Whole cache lines.
  Bytes cache_bytes = 0;
  Bytes memory_side_bytes = 0;  // The size of any memory-side cache in front of the node.

  [[nodiscard]] bool exceeds_cache() const {
    return array_bytes >= cache_multiple * (cache_bytes + memory_side_bytes);
  }
};

struct Layout {
  unsigned arrays = 0;
  std::vector<Share> shares;
  // Whether the arrays lie in the arena that cases reuse, with a share for each node with workers.
  bool in_arena = false;
  bool capped = false;   // Memory is too small for the default size.
  CacheEstimate caches;  // The caches that the arrays were sized for.

  [[nodiscard]] Bytes footprint() const;
  [[nodiscard]] bool exceeds_cache() const;
};

// Arrays large enough to measure memory from these workers, whether or not the machine has room.
Layout wanted_layout(std::span<const Cpu> cpus, unsigned arrays, const CacheEstimate& caches);
// `wanted_layout`, fitted to the machine for launches of up to `workers`. `size` is the footprint
// that the user asked for, if any. Throws UsageError if it is too small for the workers, and
// Unavailable if it is more than the machine has.
Layout plan_layout(const Machine& machine, std::size_t workers, unsigned arrays,
                   std::optional<Bytes> size, const CacheEstimate& caches);

// A share large enough to measure memory from CPUs with this much cache.
Share memory_share(std::optional<NodeId> node, Bytes cache_bytes);
// Scales `wanted` to `size`, or without a size caps it to suit the memory. Throws UsageError if a
// share gets less than `least`, and Unavailable if it gets more than there is.
Layout fitted(Layout wanted, const Machine& machine, std::optional<Bytes> size, Bytes least);

// Arrays of a given size in one block, which spans the nodes. Throws Unavailable if that is more
// than the machine has.
Layout block_layout(const Machine& machine, const CacheEstimate& caches, Bytes array_bytes,
                    unsigned arrays = 1);

// Arrays in a GPU's memory. Whether a `size` fits is for its driver to say. Throws UsageError if it
// is too small.
Layout gpu_layout(const GpuFacts& gpu, unsigned arrays, std::optional<Bytes> size);

}  // namespace cubeprobe::probes
