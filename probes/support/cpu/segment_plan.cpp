#include "probes/support/cpu/segment_plan.hpp"

#include <algorithm>

#include "lib/runtime/pool/index_range.hpp"

namespace cubeprobe::probes {

std::vector<Arrays> source_arrays(const Layout& layout, unsigned sources) {
  std::vector<Arrays> placed;
  for (const Share& share : layout.shares) {
    placed.push_back(
        {share.array_bytes / sizeof(float), staggered(share.array_bytes) / sizeof(float), sources});
  }
  return placed;
}

SegmentPlan::SegmentPlan(std::span<const Cpu> workers, std::span<const Share> shares)
    : shares_(shares.size()) {
  for (const Cpu& cpu : workers) {
    const auto share = std::ranges::find(shares, cpu.node, &Share::node);
    share_of_worker_.push_back(static_cast<std::uint64_t>(share - shares.begin()) % shares.size());
  }
}

std::vector<Segment> SegmentPlan::shared(std::span<const Arrays> arrays,
                                         const WorkerSet& worker_set) const {
  std::vector<Segment> segments;
  segments.reserve(worker_set.size());
  for (const std::size_t worker : worker_set) {
    const std::uint64_t share = share_of_worker_.at(worker);
    segments.push_back({.share = share,
                        .length = arrays[share].length,
                        .cursor = share,
                        .source_stride = arrays[share].stride,
                        .worker = worker});
  }
  return segments;
}

std::vector<Segment> SegmentPlan::divided(std::vector<Segment> segments) const {
  std::vector<std::uint64_t> parts(shares_);
  for (const Segment& segment : segments) ++parts[segment.share];
  std::vector<std::uint64_t> dealt(shares_);
  for (Segment& segment : segments) {
    const IndexRange part = split_evenly({segment.begin, segment.begin + segment.length},
                                         parts[segment.share], line_floats)[dealt[segment.share]++];
    segment.begin = part.begin;
    segment.length = part.size();
    segment.cursor = shares_ + segment.worker;
  }
  return segments;
}

}  // namespace cubeprobe::probes
