// The memory that all the streaming cases of a sweep share: one buffer per NUMA node, touched once,
// and the cursors that move through it. No candidate has a cursor of its own, or it could reread
// what another has just brought into cache.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kernels/stream/lanes.hpp"
#include "lib/devices/cpu/cpu_device.hpp"
#include "lib/launch/launcher.hpp"
#include "probes/layout.hpp"
#include "probes/stopwatch.hpp"

namespace cubeprobe {

// Where a case's arrays lie in one share's buffer, in elements.
struct Arrays {
  std::uint64_t length = 0;
  std::uint64_t stride = 0;  // Source k starts at k * stride.
  unsigned sources = 0;
  std::optional<std::uint64_t> destination;
  bool in_place = false;  // The destination is the first source.
};

// Where the next array starts after one of this size. Arrays that start at one offset in a page
// contend for the same cache sets and memory banks, and their loads are mistaken for earlier
// stores. A triad then loses up to a third of its rate.
constexpr Bytes staggered(Bytes array_bytes) {
  return round_up(array_bytes, 4 * kib) + 3 * kib;
}

class Arena {
 public:
  // With room for each of `layouts`. Fills every page with the pattern, from its own node's workers
  // if it has any. A worker whose node has no share uses the first.
  Arena(CpuDevice& device, std::span<const Layout> layouts);

  // Places a case's arrays, and puts back the pattern where an earlier case stored over its
  // sources.
  std::vector<Arrays> arrange(const Layout& layout, unsigned sources, bool in_place);
  // Puts other data than the pattern in one source, counting from index 0.
  void overwrite_source(std::span<const Arrays> arrays, unsigned source, Filler fill);

  // A lane for each worker: all of its share's arrays, with the share's cursor.
  [[nodiscard]] std::vector<Lane> shared_lanes(std::span<const Arrays> arrays,
                                               const Crew& crew) const;
  // The same range dealt out in equal parts among the lanes of each share, with a cursor each.
  [[nodiscard]] std::vector<Lane> divided(std::vector<Lane> lanes) const;

  // Launches one of the kernels in kernels/stream/lanes.hpp, with a unit for each lane.
  std::vector<Tally> launch(const Kernel& kernel, std::span<const Arrays> arrays,
                            std::span<const Lane> lanes, Seconds duration = {}, float scalar = 0,
                            const std::function<void(Launcher&)>& bind_more = {});

  // Elements claimed through each cursor so far.
  [[nodiscard]] std::vector<std::uint64_t> cursors() const;
  [[nodiscard]] Buffer& buffer(std::size_t share) const { return *shares_.at(share).buffer; }
  [[nodiscard]] std::span<const Cpu> cpus() const { return device_.cpus(); }
  // Over all the shares.
  [[nodiscard]] Residency residency() const;

 private:
  struct Memory {
    std::unique_ptr<Buffer> buffer;
    std::uint64_t intact = 0;  // The elements before this still hold the pattern.
  };

  void fill_up_to(std::span<const std::uint64_t> ends);

  CpuDevice& device_;
  Crew fillers_;
  std::vector<std::uint64_t> share_of_worker_;
  std::vector<Memory> shares_;
  std::unique_ptr<Buffer> lanes_;
  Stopwatch stopwatch_;  // Its words hold the cursors.
};

}  // namespace cubeprobe
