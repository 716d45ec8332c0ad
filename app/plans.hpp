// A plan for each device that the settings name.
#pragma once

#include "app/config/settings.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {

using probes::DevicePlan;

// A named device is measured only if one of the requested probes supports it.
bool measures_cpu(const Settings& settings);
std::vector<ChosenGpu> measured_gpus(const Settings& settings);

// The GPU back ends that the settings ask for, and that list no device.
std::vector<FailedBackend> failed_backends(const Settings& settings);

// Throws UsageError if no device has work.
std::vector<DevicePlan> plans_for(const Settings& settings);
// Warns if `--device all` found only the CPU.
void warn_if_no_gpu(std::span<const DevicePlan> plans, const Settings& settings);

}  // namespace cubeprobe::app
