// Reads a Topology through hwloc. No other file includes hwloc.
#pragma once

#include <filesystem>
#include <string>

#include "lib/machine/affinity.hpp"

namespace cubeprobe {

// This machine, with the CPUs that its cpuset and the mask, which is ascending, allow.
Topology discover_topology(std::span<const CpuId> mask = thread_affinity());
// Another machine, from the output of `lstopo FILE.xml`. Throws UsageError.
Topology topology_from_xml(const std::filesystem::path& file);
// An imagined machine, from hwloc's synthetic notation: "pack:2 l3:4 core:8 pu:2".
Topology topology_from_description(const std::string& description);

std::string hwloc_version();

}  // namespace cubeprobe
