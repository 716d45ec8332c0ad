#include "probes/probe.hpp"

#include <algorithm>

namespace cubeprobe {

const std::vector<Probe>& all_probes() {
#define ON_CPU(word, name) {word, name##_cases, nullptr},
#define ON_GPU(word, name) {word, nullptr, gpu_##name##_cases},
#define ON_BOTH(word, name) {word, name##_cases, gpu_##name##_cases},
  static const std::vector<Probe> probes{CUBEPROBE_PROBES(ON_CPU, ON_GPU, ON_BOTH)};
  return probes;
}

bool takes_accesses(std::string_view probe) {
  return probe == "bandwidth" || probe == "curve";
}

std::vector<Isa> isas_to_search(const Request& request) {
  // 512, 256 and 128 bits on x86. Narrower targets only repeat the last with older instructions.
  constexpr std::size_t most = 3;
  std::vector<Isa> isas = request.isa ? std::vector{*request.isa} : supported_isas();
  isas.resize(std::min(isas.size(), most));
  return isas;
}

}  // namespace cubeprobe
