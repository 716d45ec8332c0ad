#include "lib/analysis/health/coverage.hpp"

#include <algorithm>

#include "lib/report/memory_bus.hpp"

namespace cubeprobe::health {

Coverage coverage_of(const Report& report) {
  const DeviceReport& cpu = report.devices.front();
  const Platform platform = cpu.platform.value_or(Platform{});
  const MemoryBus bus = memory_bus_of(cpu);
  Coverage coverage;
  const auto add = [&](const char* area, bool is_known) {
    (is_known ? coverage.checked : coverage.not_checked).emplace_back(area);
  };
  add("memory channels", bus.channels && (bus.filled || bus.inferred_channel_bytes > 0));
  add("memory speed", bus.speed_mts.has_value());
  add("ECC errors", platform.counts.corrected_errors.has_value());
  add("clock settings", !cpu.conditions.governor.empty());
  add("thermal throttling", platform.counts.thermal_throttles.has_value());
  add("PCIe links", !platform.links.empty());
  const auto gpus = std::span(report.devices).subspan(1);
  const auto counts_errors = [](const DeviceReport& gpu) {
    return gpu.gpu_status && gpu.gpu_status->uncorrected_errors;
  };
  if (!gpus.empty() || std::ranges::count(platform.links, "GPU", &PcieLink::kind) > 0)
    add("GPUs' memory", !gpus.empty() && std::ranges::all_of(gpus, counts_errors));
  return coverage;
}

}  // namespace cubeprobe::health
