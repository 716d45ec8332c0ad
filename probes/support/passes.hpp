// Samples of work that has a fixed size, and so is timed in whole passes.
#pragma once

#include <algorithm>
#include <functional>

#include "lib/machine/activity.hpp"
#include "lib/measure/benchmark.hpp"
#include "lib/runtime/launch/device.hpp"
#include "lib/runtime/pool/nested_pools.hpp"
#include "probes/engine/layout.hpp"

namespace cubeprobe::probes {

// Times one or more passes, each doing `work`. Reading the clock costs as much as a short pass, so
// passes run in batches. Batches are small, to keep the deadline if passes suddenly slow down.
template <typename Pass>
Sample time_passes(Seconds about, double work, Pass pass) {
  const Seconds start = steady_time();
  Seconds elapsed{};
  double done = 0;
  for (std::uint64_t batch = 1; elapsed < about || done == 0;) {
    for (std::uint64_t count = 0; count < batch; ++count) pass();
    done += static_cast<double>(batch);
    elapsed = steady_time() - start;
    const double to_come = (about - elapsed) / (elapsed + std::chrono::nanoseconds(1)) * done;
    batch = static_cast<std::uint64_t>(std::clamp(to_come / 2, 1.0, std::min(4 * done, 16.0)));
  }
  return {done * work, elapsed};
}

// A case's `effort` when each sample is a whole pass, which takes ten streaming samples or more.
double effort_of_passes(Bytes footprint, std::size_t workers);

// The bytes that one worker should fill: a huge page lands on the node that touches it first.
Bytes touched_together(const Buffer& buffer);

// Fills `bytes` of the buffer with copies of `period`, starting at `bytes.begin`, on all workers.
void fill_periodic(const NestedPools& pools, Buffer& buffer, IndexRange bytes,
                   std::span<const std::byte> period);

// Written over outputs before a run. No correct output consists of this byte.
inline constexpr std::byte poison_byte{0x7f};

}  // namespace cubeprobe::probes
