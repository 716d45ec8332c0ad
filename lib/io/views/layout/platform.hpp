// What the system says of a machine and its GPUs, in words.
#pragma once

#include "lib/io/views/document/document.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::views {

// The machine, its memory, its clocks and its counts of errors. Empty if no platform was recorded.
// A value is "unknown" if the system doesn't say.
std::vector<Fact> platform_facts(const DeviceReport& cpu);
// The few of those that lead a report, as a sentence. Empty if none is known.
std::string platform_sentence(const DeviceReport& cpu);
// A GPU's PCI address, and what is known of its link, clock and temperature under load. Else empty.
std::string gpu_sentence(const DeviceReport& device);
// The counts of errors and throttles before and after, or that the system offers none.
std::string counts_sentence(const DeviceReport& cpu);

}  // namespace cubeprobe::views
