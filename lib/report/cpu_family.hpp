// What a CPU's design says of its memory. The figures are in data/cpu-families.csv.
#pragma once

#include "lib/report/report.hpp"

namespace cubeprobe {

// A zero stands for a figure that is unknown or doesn't apply.
struct CpuFamily {
  std::string name;
  unsigned channels = 0;  // In each package. A DDR5 module's two halves count as one channel.
  unsigned enough_channels = 0;  // Filling more than these adds no bandwidth.
  // The speeds that all its models allow, and that the best do, with one module on a channel.
  unsigned least_mts = 0;
  unsigned top_mts = 0;
  // The most that they allow with two modules on a channel, if that is less.
  unsigned shared_mts = 0;
  // The B/s that a healthy cluster can at least read, where its link is what limits it.
  double cluster_rate = 0;
};

// Goes by the CPU's signature, and by its name where one design is sold with different channels.
// All is empty for a CPU that the table lacks.
CpuFamily family_of(const DeviceReport& cpu);

// The CPU's name, with its family if the machine hides its model: "AMD EPYC (Milan)".
std::string name_with_family(const DeviceReport& cpu);

}  // namespace cubeprobe
