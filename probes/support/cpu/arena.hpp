// The memory that all the streaming cases of a sweep share: one buffer per NUMA node, touched once,
// and the cursors that move through it. No candidate has a cursor of its own, or it could reread
// what another has just brought into cache.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernels/stream/segments.hpp"
#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "lib/runtime/launch/launcher.hpp"
#include "probes/engine/layout.hpp"
#include "probes/support/cpu/segment_plan.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes {

// The mean share of huge pages, and the remote share of the worst part: a mean would hide one node
// whose pages all went elsewhere.
Residency combined_residency(std::span<const Residency> parts);

class Arena {
 public:
  // Allocates room for any of `layouts`, and fills each page with the pattern, using the workers of
  // the page's own node if there are any.
  Arena(CpuDevice& device, std::span<const Layout> layouts);

  // Places a case's arrays, and restores the pattern where an earlier case overwrote the sources.
  std::vector<Arrays> arrange(const Layout& layout, unsigned sources, bool in_place);
  // Fills one source with `fill`'s data, from its index 0, in place of the pattern.
  void overwrite_source(std::span<const Arrays> arrays, unsigned source, Filler fill);

  [[nodiscard]] const SegmentPlan& segments() const { return segment_plan_; }

  // Launches one of the kernels in kernels/stream/segments.hpp, with a unit for each segment.
  std::vector<Tally> launch(const Kernel& kernel, std::span<const Arrays> arrays,
                            std::span<const Segment> segments, Seconds duration = {},
                            float scalar = 0, const std::function<void(Launcher&)>& bind_more = {});

  // Elements claimed through each cursor so far.
  [[nodiscard]] std::vector<std::uint64_t> cursors() const;
  [[nodiscard]] Buffer& buffer(std::size_t share) const { return *shares_.at(share).buffer; }
  [[nodiscard]] std::span<const Cpu> cpus() const { return device_.cpus(); }
  [[nodiscard]] Residency residency() const;

 private:
  struct Memory {
    std::unique_ptr<Buffer> buffer;
    std::uint64_t intact = 0;  // The number of leading elements that still hold the pattern.
  };

  void fill_up_to(std::span<const std::uint64_t> ends);

  CpuDevice& device_;
  WorkerSet fillers_;
  SegmentPlan segment_plan_;
  std::vector<Memory> shares_;
  std::unique_ptr<Buffer> segments_;
  Stopwatch stopwatch_;  // Its words hold the cursors.
};

}  // namespace cubeprobe::probes
