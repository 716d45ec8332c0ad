#include "probes/list.hpp"

#include <algorithm>

#include "probes/engine/probe.hpp"

namespace cubeprobe::probes {

#define DECLARE(word, folder)                         \
  namespace folder {                                  \
  std::vector<Case> cpu_cases(const Scope& scope);    \
  std::vector<Case> gpu_cases(const GpuScope& scope); \
  }
CUBEPROBE_PROBES(DECLARE, DECLARE, DECLARE)
DECLARE("soak", soak)

#define ON_CPU(word, folder) {word, folder::cpu_cases, nullptr},
#define ON_GPU(word, folder) {word, nullptr, folder::gpu_cases},
#define ON_BOTH(word, folder) {word, folder::cpu_cases, folder::gpu_cases},

const std::vector<Probe>& all_probes() {
  static const std::vector<Probe> listed{CUBEPROBE_PROBES(ON_CPU, ON_GPU, ON_BOTH)};
  return listed;
}

std::vector<Probe> probes_of(const Request& request) {
  if (request.duration) return {ON_BOTH("soak", soak)};
  std::vector<Probe> named = all_probes();
  std::erase_if(named, [&](const Probe& probe) {
    return std::ranges::count(request.probes, probe.name) == 0;
  });
  return named;
}

}  // namespace cubeprobe::probes
