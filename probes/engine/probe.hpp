// What a probe is, and the list of them.
#pragma once

#include <functional>

#include "probes/engine/case.hpp"
#include "probes/engine/request.hpp"

namespace cubeprobe::probes {

// The request and the machine for which a probe makes its CPU cases.
struct Scope {
  const Request& request;
  const Machine& machine;
  std::size_t workers;  // The most workers that a launch may have.
  CacheEstimate caches{cpus(), request.cache_bytes};

  [[nodiscard]] std::span<const Cpu> cpus() const { return first_cpus(machine, workers); }
  // The number of cores. That many workers at the start of the placement order have a core each.
  [[nodiscard]] std::size_t cores() const { return group_by(cpus(), &Cpu::core).size(); }
  // Lays out arrays in the arena, at the requested size or else large enough to measure memory.
  [[nodiscard]] Layout layout(unsigned arrays) const {
    return plan_layout(machine, workers, arrays, request.size, caches);
  }
};

struct GpuScope {
  const Request& request;
  const GpuFacts& gpu;
};

struct Probe {
  std::string name;
  // Each function is null if the probe doesn't measure that kind of device. It throws an Error if
  // the request is invalid, or impossible on this machine.
  std::vector<Case> (*cpu_cases)(const Scope&) = nullptr;
  std::vector<Case> (*gpu_cases)(const GpuScope&) = nullptr;
};

// The probes that --probe can name: those of probes/list.hpp, in that order.
const std::vector<Probe>& all_probes();
// The probes that the request runs. A soak runs alone, and only if the request has a duration.
std::vector<Probe> probes_of(const Request& request);

}  // namespace cubeprobe::probes
