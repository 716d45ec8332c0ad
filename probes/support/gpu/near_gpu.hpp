// Keeps the calling thread on the CPUs of a GPU's NUMA node, so that the host memory that it
// touches or pins lands there too. A transfer across sockets is slower, and would vary with where
// it ran.
#pragma once

#include "lib/machine/affinity.hpp"
#include "lib/machine/machine.hpp"
#include "lib/runtime/devices/gpus.hpp"

namespace cubeprobe::probes {

class NearGpu : Immovable {
 public:
  // Does nothing if the node is unknown, or has none of the machine's usable CPUs.
  NearGpu(const Machine& machine, std::optional<NodeId> node) {
    std::vector<Cpu> cpus = machine.topology.cpus;
    std::erase_if(cpus, [&](const Cpu& cpu) { return !node || cpu.node != node; });
    moved_ = !cpus.empty() && !set_thread_affinity(cpu_ids(cpus));
  }
  ~NearGpu() {
    if (moved_) std::ignore = set_thread_affinity(before_);
  }

 private:
  std::vector<CpuId> before_ = thread_affinity();
  bool moved_ = false;
};

}  // namespace cubeprobe::probes
