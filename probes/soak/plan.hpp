// What a soak will use, worked out before anything is allocated.
#pragma once

#include "lib/machine/memory.hpp"
#include "probes/engine/request.hpp"

namespace cubeprobe::probes::soak {

struct SoakPlan {
  Machine machine;
  Seconds duration{};
  std::size_t workers = 0;
  std::vector<MemoryNeed> buffers;  // One for each NUMA node with workers, or one for them all.
  std::optional<Isa> isa;
  std::optional<double> bus_rate;

  [[nodiscard]] std::span<const Cpu> cpus() const { return first_cpus(machine, workers); }
  [[nodiscard]] Bytes footprint() const;
};

// Takes `request.size`, or else most of the memory that is free. Throws UsageError or Unavailable.
SoakPlan plan_soak(const Machine& machine, const Request& request, Seconds duration);

}  // namespace cubeprobe::probes::soak
