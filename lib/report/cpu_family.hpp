// What a CPU's design says of its memory.
#pragma once

#include "lib/report/report.hpp"

namespace cubeprobe {

// A zero stands for a figure that is unknown or doesn't apply.
struct CpuFamily {
  std::string_view name;
  unsigned channels = 0;  // In each package. A DDR5 module's two halves count as one channel.
  unsigned top_mts = 0;   // The speed of the family's best models, with one module on a channel.
  // The most that they allow with two modules on a channel, if that is less.
  unsigned shared_mts = 0;
  // The B/s that a healthy cluster can at least read, where its link is what limits it.
  double cluster_rate = 0;
};

// Goes by the CPU's signature, and by its name where one design is sold with different channels.
std::optional<CpuFamily> family_of(const DeviceReport& cpu);

}  // namespace cubeprobe
