#include "probes/list.hpp"

#include "probes/engine/probe.hpp"

namespace cubeprobe::probes {

#define DECLARE(word, folder)                         \
  namespace folder {                                  \
  std::vector<Case> cpu_cases(const Scope& scope);    \
  std::vector<Case> gpu_cases(const GpuScope& scope); \
  }
CUBEPROBE_PROBES(DECLARE, DECLARE, DECLARE)

#define ON_CPU(word, folder) {word, folder::cpu_cases, nullptr},
#define ON_GPU(word, folder) {word, nullptr, folder::gpu_cases},
#define ON_BOTH(word, folder) {word, folder::cpu_cases, folder::gpu_cases},

const std::vector<Probe>& all_probes() {
  static const std::vector<Probe> listed{CUBEPROBE_PROBES(ON_CPU, ON_GPU, ON_BOTH)};
  return listed;
}

}  // namespace cubeprobe::probes
