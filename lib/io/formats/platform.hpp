// The JSON of what the system says of its hardware, and of findings.
#pragma once

#include "lib/io/formats/field.hpp"
#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {

Platform read_platform(const JsonField& saved);
Json platform_to_json(const Platform& platform);
// The memory's channels, speed and bus rate, as they follow from the CPU and its platform.
Json memory_bus_to_json(const DeviceReport& cpu);

std::vector<Finding> read_findings(const JsonField& saved);
Json findings_to_json(std::span<const Finding> findings);

}  // namespace cubeprobe::formats
