// Hashes all that affects a calibration, and nothing else: no host name, CPU id or GPU index.
#pragma once

#include <string>

#include "lib/machine/conditions.hpp"
#include "lib/machine/gpu_facts.hpp"
#include "lib/machine/machine.hpp"

namespace cubeprobe {

// A fingerprint is sixteen hexadecimal digits.
std::string cpu_fingerprint(const Machine& machine, const Conditions& conditions);
std::string gpu_fingerprint(const GpuFacts& gpu);

// Rounds up to the next of 4, 5, 6 or 7 times a power of two. The kernel reports a little less than
// is installed, by an amount that changes between boots; this gives back the installed size.
Bytes nominal_memory(Bytes reported);

}  // namespace cubeprobe
