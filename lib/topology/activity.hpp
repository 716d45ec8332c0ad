// The kernel's counters of who has had the CPUs, to tell whether a measurement ran alone.
// Linux only.
#pragma once

#include <filesystem>

#include "lib/topology/machine.hpp"

namespace cubeprobe {

// Running totals; only the difference of two readings means anything.
struct Activity {
  Seconds wall{};
  Seconds others{};  // CPU time of every other process, on any CPU.
  Seconds stolen{};  // Time that a hypervisor took from the usable CPUs.
  std::uint64_t throttled_periods = 0;
};

Activity operator-(const Activity& later, const Activity& earlier);

// `root` holds proc/.
Activity read_activity(const Machine& machine, const std::filesystem::path& root = "/");

Seconds steady_time();
Seconds thread_cpu_time();

}  // namespace cubeprobe
