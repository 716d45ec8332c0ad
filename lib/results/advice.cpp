#include "lib/results/advice.hpp"

namespace cubeprobe {

Advice advise(const Machine& machine, const CachedPoint& chosen) {
  const std::vector<Cpu>& usable = machine.topology.cpus;
  const auto& quota = machine.limits.quota;
  const bool shared = quota && quota->cpus < static_cast<double>(usable.size());
  return {chosen.workers, shared ? cpu_ids(usable) : chosen.cpus(machine), !shared};
}

}  // namespace cubeprobe
