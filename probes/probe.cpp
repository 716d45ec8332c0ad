#include "probes/probe.hpp"

#include "probes/bandwidth.hpp"
#include "probes/reduce.hpp"

namespace cubeprobe {

const std::vector<Probe>& all_probes() {
  static const std::vector<Probe> probes{
      {"bandwidth", bandwidth_cases},
      {"reduce", reduce_cases},
  };
  return probes;
}

}  // namespace cubeprobe
