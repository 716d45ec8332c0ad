// One device of a report, as JSON.
#pragma once

#include "lib/io/formats/archive.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {

void device_fields(const Archive& json, DeviceReport& device);

Json device_to_json(const DeviceReport& device);
Json gpu_status_to_json(const GpuStatus& status);
// The parts of a device that `cubeprobe topology` also prints.
Json topology_to_json(const Topology& topology);
Json limits_to_json(const Limits& limits);

}  // namespace cubeprobe::formats
