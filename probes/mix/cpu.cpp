// The `mix` probe: memory's bandwidth as the share of writes grows. The `bandwidth` probe
// has the case with no writes.
#include "probes/support/cpu/stream_fixture.hpp"

namespace cubeprobe::probes::mix {

std::vector<Case> cpu_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const Access& access : mix_accesses()) {
    cases.push_back(streaming_case(access, scope));
    cases.back().result.description = {
        .kind = ResultKind::memory_sweep,
        .legend =
            "Mix: 3r1w = three lines read from memory for each one written. All are counted."};
  }
  return cases;
}

}  // namespace cubeprobe::probes::mix
