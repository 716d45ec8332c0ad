// Reads what is left of the machine's description where a container hides or rewrites the files
// that hwloc starts from. Linux only.
#pragma once

#include <filesystem>
#include <span>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

// Rebuilds the CPUs of `mask` from sysfs, and the NUMA nodes too if their sizes are unknown.
// `root` holds proc/ and sys/.
void complete_from_sysfs(Topology& topology, std::span<const CpuId> mask,
                         const std::filesystem::path& root = "/");

}  // namespace cubeprobe
