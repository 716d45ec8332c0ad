#include "lib/machine/affinity.hpp"

#include <array>
#include <cerrno>

#include <sched.h>

#include "lib/base/error.hpp"
#include "lib/base/number_list.hpp"

namespace cubeprobe {
namespace {

// One cpu_set_t holds 1024 CPUs, and a kernel built for more refuses so small a mask.
using Mask = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

}  // namespace

std::vector<CpuId> thread_affinity() {
  Mask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    throw Unavailable("can't read the affinity mask: {}", errno_text(errno));
  }
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  std::vector<CpuId> cpus;
  for (CpuId cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

std::error_code set_thread_affinity(std::span<const CpuId> cpus) {
  Mask mask{};
  for (const CpuId cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) return {errno, std::generic_category()};
  return {};
}

}  // namespace cubeprobe
