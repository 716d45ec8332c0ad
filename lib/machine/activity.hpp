// The kernel's CPU time counters, which tell whether a measurement ran alone. Linux only.
#pragma once

#include <filesystem>
#include <map>

#include "lib/machine/machine.hpp"

namespace cubeprobe {

// Running totals, as the kernel keeps them. Most kernels credit a whole tick to whatever is running
// when the tick comes, so only totals that are all sampled in that way can be subtracted.
struct CpuCounters {
  struct OfCpu {
    Seconds busy{};
    Seconds stolen{};
  };

  Seconds wall{};
  Seconds busy{};  // CPU time of all processes on all CPUs.
  Seconds own{};   // This process's part of `busy`.
  std::map<CpuId, OfCpu> cpus;
  std::uint64_t throttled_periods = 0;
};

// `root` holds proc/.
CpuCounters read_cpu_counters(const Limits& limits, const std::filesystem::path& root = "/");

// Running totals; only the difference of two readings means anything.
struct Activity {
  Seconds wall{};
  Seconds others{};  // CPU time of every other process, on any CPU.
  Seconds stolen{};  // Time that a hypervisor took from the workers' CPUs.
  std::uint64_t throttled_periods = 0;
  Seconds on_worker_cores{};  // The part of `others` on the workers' CPUs and their SMT siblings.
};

Activity operator-(const Activity& later, const Activity& earlier);

// For a measurement in which this process runs only on `workers`.
Activity activity_around(std::span<const Cpu> workers, const CpuCounters& counters);

Seconds steady_time();
Seconds thread_cpu_time();

}  // namespace cubeprobe
