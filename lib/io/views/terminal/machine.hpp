// Terminal output for a machine's usable topology.
#pragma once

#include <string>

#include "lib/io/views/terminal/layout.hpp"
#include "lib/machine/machine.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// A headline gives the model, the processors, the memory and any limits.
std::string machine_headline(const Machine& machine, const Style& style);
std::string device_headline(const DeviceReport& device, const Style& style);

std::string render_machine(const Machine& machine, const Style& style);

}  // namespace cubeprobe::views
