// Tells the full cores of a hybrid AMD processor from its compact ones, such as Zen 5 from Zen 5c.
// Linux doesn't say which is which. hwloc's x86 back end can, but only in recent versions, and it
// runs on every CPU of every machine, whatever the affinity mask.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "lib/machine/topology.hpp"

namespace cubeprobe {

bool has_amd_core_types();
// The type of the core that this thread is on: 0 for full, 1 for compact, 2 for low-power.
unsigned amd_core_type();
// Maps hwloc's name of a core type, such as "IntelAtom", to the numbers of amd_core_type.
unsigned rank_of_core_type(std::string_view name);

// Calls `type_here` on each CPU, and raises its `kind` to at least that. Skips CPUs it can't reach.
void rank_by_core_type(std::span<Cpu> cpus, const std::function<unsigned()>& type_here);

}  // namespace cubeprobe
