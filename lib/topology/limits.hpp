// The CPU quota and memory limit of the process's control groups, v1 and v2, parents included.
// hwloc reads neither. Linux only.
#pragma once

#include <filesystem>
#include <optional>

#include "lib/core/units.hpp"

namespace cubeprobe {

struct CpuQuota {
  double cpus = 0;
  Seconds period{};
  std::filesystem::path group;  // The folder that sets it.
};

struct Limits {
  std::optional<CpuQuota> quota;
  std::optional<Bytes> memory;
  // What can be had without swapping, from the machine and from every group.
  std::optional<Bytes> free_memory;
};

// `root` holds proc/ and sys/.
Limits read_limits(const std::filesystem::path& root = "/");
// How often the quota has stopped the group so far.
std::uint64_t throttled_periods(const CpuQuota& quota);

}  // namespace cubeprobe
