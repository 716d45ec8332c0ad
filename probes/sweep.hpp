// Describes this machine's devices, and runs a plan on the one that it was made for.
#pragma once

#include "lib/runtime/devices/gpus.hpp"
#include "lib/runtime/pool/pool.hpp"
#include "probes/engine/run.hpp"
#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes {

// This leaves out the platform, which takes longer to read, and which a cache lookup doesn't need.
DeviceReport describe_cpu(const Machine& machine);
DeviceReport describe_cpu_and_platform(const Machine& machine);
DeviceReport describe_gpu(const GpuFacts& gpu);
// The memory that the CPU's usable part reaches, if its platform tells.
std::optional<MemorySpec> memory_spec_of(const DeviceReport& cpu);

// Starts this many workers, and calls `measure` with them and a description of the CPU. The report
// that it returns, with that CPU as its first device, gets the counts of errors at the end.
Report on_workers(const Machine& machine, std::size_t workers, PoolOptions pool_options,
                  const std::function<Report(HostContext&, DeviceReport)>& measure);

// Throws Unavailable if the memory or the workers can't be had.
Report sweep_cpu(const Plan& plan, PoolOptions pool_options, const Calibration& cached,
                 const Progress& progress);
// A GPU that is missing or won't open fails its results. A missing one is not listed as a device.
Report sweep_gpu(const Plan& plan, const ChosenGpu& gpu, const Calibration& cached,
                 const Progress& progress);

}  // namespace cubeprobe::probes
