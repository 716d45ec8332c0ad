// Describes this machine's devices, plans for them, and measures them.
#pragma once

#include "lib/runtime/devices/gpus.hpp"
#include "lib/runtime/pool/pool.hpp"
#include "probes/engine/run.hpp"

namespace cubeprobe::probes {

// This leaves out the platform, which takes longer to read, and which a cache lookup doesn't need.
DeviceReport describe_cpu(const Machine& machine);
DeviceReport describe_cpu_and_platform(const Machine& machine);
DeviceReport describe_gpu(const GpuFacts& gpu);
// The memory that the usable CPUs can reach, if the firmware describes it.
std::optional<MemorySpec> memory_spec_of(const DeviceReport& cpu);

struct DevicePlan {
  Plan plan;
  std::optional<ChosenGpu> gpu;
  Calibration known;  // Configurations that need no search.
};

DeviceReport describe_device(const DevicePlan& planned);

// The CPU's plan comes first. Devices share a budget equally. In a soak the GPUs all run at once,
// and share the duration equally with the CPU.
std::vector<DevicePlan> plan_devices(const Machine& machine, Request request, bool with_cpu,
                                     std::span<const ChosenGpu> gpus);

// Makes the plans measure the configurations of `repeated` again, within `budget`.
void repeat_report(std::span<DevicePlan> plans, const Report& repeated,
                   std::optional<Seconds> budget);

// Runs the plans, of which there must be at least one. Throws Unavailable if the CPU's memory or
// workers can't be had. A GPU that is missing or won't open fails its results, and a missing one is
// not listed as a device. A soak's saved time is less than its duration only if it ended early.
Report measure(std::span<const DevicePlan> plans, const PoolOptions& pool_options,
               const Progress& progress, const SoakControl& control = {});

// The report that `measure` would give if no result had a figure, for this reason.
Report report_without_figures(std::span<const DevicePlan> plans, const NoFigure& why);

}  // namespace cubeprobe::probes
