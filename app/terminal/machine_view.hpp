// A machine's usable topology, for people.
#pragma once

#include <string>

#include "app/terminal/layout.hpp"
#include "lib/topology/machine.hpp"

namespace cubeprobe {

// The model, the CPUs, the memory and any limits.
std::string machine_headline(const Machine& machine, const Style& style);
std::string render_machine(const Machine& machine, const Style& style);

}  // namespace cubeprobe
