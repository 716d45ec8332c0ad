#include "lib/machine/core_types.hpp"

#include <algorithm>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "lib/machine/affinity.hpp"

namespace cubeprobe {
namespace {

struct AmdTopologyLeaf {
  unsigned eax = 0;  // Bit 30 says that the cores differ.
  unsigned ebx = 0;  // Bits 28 to 31 are this core's type.
};

// CPUID's leaf 0x80000026, at the level of cores. All zeros on a processor that lacks it.
AmdTopologyLeaf amd_topology_leaf() {
  AmdTopologyLeaf leaf;  // NOLINT(misc-const-correctness): only x86 fills it in.
#ifdef __x86_64__
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid_count(0x80000026, 0, &leaf.eax, &leaf.ebx, &ecx, &edx);
#endif
  return leaf;
}

}  // namespace

bool has_amd_core_types() {
  return (amd_topology_leaf().eax >> 30U & 1U) != 0;
}

unsigned amd_core_type() {
  return amd_topology_leaf().ebx >> 28U;
}

unsigned rank_of_core_type(std::string_view name) {
  if (name.ends_with("LowPower")) return 2;
  // hwloc 2.15 spells it "AMDEfficieny".
  return name == "IntelAtom" || name.starts_with("AMDEffici") ? 1 : 0;
}

void rank_by_core_type(std::span<Cpu> cpus, const std::function<unsigned()>& type_here) {
  const std::vector<CpuId> mask = thread_affinity();
  for (Cpu& cpu : cpus) {
    if (!set_thread_affinity({&cpu.id, 1})) cpu.kind = std::max(cpu.kind, type_here());
  }
  std::ignore = set_thread_affinity(mask);
}

}  // namespace cubeprobe
