// The JSON of what the system says of its hardware, and of findings.
#pragma once

#include "lib/io/formats/archive.hpp"
#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {

void platform_fields(const Archive& json, Platform& platform);
void finding_fields(const Archive& json, Finding& finding);

Json platform_to_json(const Platform& platform);
Json findings_to_json(const std::vector<Finding>& findings);
// The memory's channels, speed and bus rate, as they follow from the CPU and its platform.
Json memory_bus_to_json(const DeviceReport& cpu);
// What other machines of its family and size read, or null.
Json usual_to_json(const DeviceReport& cpu);

}  // namespace cubeprobe::formats
