// The part of a machine that a command may use: its topology after the user's slices, and limits.
#pragma once

#include <optional>
#include <vector>

#include "lib/machine/limits.hpp"
#include "lib/machine/topology.hpp"

namespace cubeprobe {

struct Slice {
  std::size_t skip = 0;
  std::size_t max = 0;  // 0 means all.
  bool operator==(const Slice&) const = default;
};

enum class CoreKind { all, fast };

// The slices apply in the order of these fields, each to the CPUs that the earlier ones left.
struct Slices {
  std::optional<std::vector<CpuId>> cpu_list;
  CoreKind core_kind = CoreKind::all;
  Slice packages;
  Slice clusters;
  Slice cpus;                   // By ascending id.
  std::size_t max_workers = 0;  // Keeps the first CPUs of the placement order; 0 means all.
  bool operator==(const Slices&) const = default;
};

struct Machine {
  Topology topology;  // Holds only the usable CPUs, in placement order.
  Limits limits;
};

// Throws UsageError if the slices name a CPU that isn't there, or leave none.
Machine usable_machine(Topology topology, const Limits& limits, const Slices& slices);

// The most workers to launch: one per usable CPU, capped by the quota.
std::size_t full_launch(const Machine& machine);
// The CPUs of a launch of `workers` workers.
std::span<const Cpu> first_cpus(const Machine& machine, std::size_t workers);

}  // namespace cubeprobe
