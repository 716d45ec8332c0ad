// A plan for each device that the settings name.
#pragma once

#include "app/config/settings.hpp"
#include "lib/runtime/devices/gpus.hpp"
#include "probes/engine/plan.hpp"

namespace cubeprobe::app {

struct DevicePlan {
  probes::Plan plan;
  std::optional<ChosenGpu> gpu;
};

// A named device is measured only if one of the requested probes supports it.
bool measures_cpu(const Settings& settings);
std::vector<ChosenGpu> measured_gpus(const Settings& settings);

// `chosen_request`, with the memory that the firmware reports unless the user has named it.
probes::Request request_for(const Machine& machine, const Settings& settings);

// The GPU back ends that the settings ask for, and that list no device.
std::vector<FailedBackend> failed_backends(const Settings& settings);

// The CPU's plan comes first. Devices share the budget equally. Throws if no device has work.
std::vector<DevicePlan> plans_for(const Settings& settings);

DeviceReport describe_device(const DevicePlan& planned);

}  // namespace cubeprobe::app
