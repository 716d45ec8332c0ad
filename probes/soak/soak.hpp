// The `soak` probe, for burn-in: it takes turns at checking most of a device's memory and at
// loading all its cores, and reads its clock and temperature.
#pragma once

#include "probes/engine/probe.hpp"

namespace cubeprobe::probes::soak {

// The case for any device. Its results are two phases, memory and compute, and two sensors, clock
// and temperature. The caller sets its layout and its method.
inline Case soak_case() {
  const auto described = [](const char* title, ResultKind kind) {
    return Description{.kind = kind, .title = title, .headline = true};
  };
  const auto without_memory = [&](const char* name, ResultKind kind) {
    return ResultSpec{.name = name, .description = described(name, kind), .working_set = 0};
  };
  return {.result = {"memory", described("memory", ResultKind::memory)},
          .unit = "B/s",
          .extras = {{.spec = without_memory("compute", ResultKind::compute), .unit = "FLOP/s"},
                     {.spec = without_memory("clock", ResultKind::sensor), .unit = "Hz"},
                     {.spec = without_memory("temperature", ResultKind::sensor), .unit = "°C"}}};
}

}  // namespace cubeprobe::probes::soak
