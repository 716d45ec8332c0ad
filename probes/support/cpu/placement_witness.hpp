// Tells where a hypervisor has put the workers, from a sample of pairs of them.
#pragma once

#include "lib/report/host_placement.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes {

class PlacementWitness {
 public:
  // The device needs two workers or more.
  explicit PlacementWitness(CpuDevice& device);

  // Nothing if other work kept most of the pairs from running together.
  std::optional<HostPlacement> look();

 private:
  WorkerSet paired_;
  Stopwatch stopwatch_;
  std::unique_ptr<Buffer> lines_;
};

}  // namespace cubeprobe::probes
