// What a program should run on, given a cached configuration.
#pragma once

#include <span>

#include "lib/report/calibration.hpp"

namespace cubeprobe {

struct Advice {
  std::size_t workers = 0;
  std::vector<CpuId> cpus;         // In placement order.
  bool bind = true;                // Whether each worker may be pinned to one CPU.
  bool plain = false;              // The program gets no variables, and chooses its own threads.
  std::vector<NodeId> interleave;  // Empty for the memory policy that the program inherits.
  bool huge_pages = false;

  bool operator==(const Advice&) const = default;
};

// Whether a CPU quota is smaller than the affinity mask, so that other cgroups share the CPUs.
bool shares_cpus(const Machine& machine);
// Cgroups that share CPUs would all get the same ones, so each gets only a count, and no pinning.
Advice advise(const Machine& machine, const CachedPoint& chosen);

// Restricts advice to `mask`. The next CPUs in placement order replace those outside it; if too few
// remain, so do fewer workers. The result has no workers if the mask has no usable CPU.
Advice confined(const Advice& advice, const Machine& machine, std::span<const CpuId> mask);

// The fallback if no plain loop was measured: the smallest measured worker count that fills every
// core, or else the largest. Too many workers cost a plain loop far less than too few.
const CachedPoint& on_every_core(const CacheEntry& entry, const Machine& machine);

// Whether the entry is of a guest so small that its host may yet give it more caches and links.
bool may_be_spread(const CacheEntry& entry, const Machine& machine);
// Whether `point`, one of the entry's, could be too few workers once a host moves its guest's
// vCPUs.
bool may_be_too_few(const CachedPoint& point, const CacheEntry& entry, const Machine& machine);
// What a program that is bound by memory should use, if it has no tuned loops.
const CachedPoint& for_ordinary_program(const CacheEntry& entry, const Machine& machine);

}  // namespace cubeprobe
