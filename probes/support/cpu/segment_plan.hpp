// Where arrays lie in each node's share of memory, and which part of them each worker streams.
#pragma once

#include "kernels/stream/segments.hpp"
#include "lib/machine/worker_set.hpp"
#include "probes/engine/layout.hpp"

namespace cubeprobe::probes {

// Where a case's arrays lie in one share's buffer, in elements.
struct Arrays {
  std::uint64_t length = 0;
  std::uint64_t stride = 0;  // Source k starts at k * stride.
  unsigned sources = 0;
  std::optional<std::uint64_t> destination;
  bool in_place = false;  // The destination is the first source.
};

// Places the source arrays in each share, and leaves the destination unset.
std::vector<Arrays> source_arrays(const Layout& layout, unsigned sources);

class SegmentPlan {
 public:
  // A worker whose node has no share uses the first share.
  SegmentPlan(std::span<const Cpu> workers, std::span<const Share> shares);

  // A segment for each worker: all of its share's arrays, with the share's cursor.
  [[nodiscard]] std::vector<Segment> shared(std::span<const Arrays> arrays,
                                            const WorkerSet& worker_set) const;
  // Splits each share's range equally among its segments, and gives each segment its own cursor.
  [[nodiscard]] std::vector<Segment> divided(std::vector<Segment> segments) const;

 private:
  std::size_t shares_;
  std::vector<std::uint64_t> share_of_worker_;
};

}  // namespace cubeprobe::probes
