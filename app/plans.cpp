#include "app/plans.hpp"

#include <algorithm>

#include "app/console.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::app {
namespace {

bool has_cases(const probes::Request& request, bool gpu) {
  return std::ranges::any_of(probes::probes_of(request), [&](const probes::Probe& probe) {
    return gpu ? probe.gpu_cases != nullptr : probe.cpu_cases != nullptr;
  });
}

}  // namespace

bool measures_cpu(const Settings& settings) {
  return names_cpu(settings) && has_cases(settings.request, false);
}

std::vector<ChosenGpu> measured_gpus(const Settings& settings) {
  // An hwloc topology file doesn't describe the other machine's GPUs.
  if (settings.topology_file || !has_cases(settings.request, true)) return {};
  return choose_gpus(settings.devices);
}

std::vector<FailedBackend> failed_backends(const Settings& settings) {
  std::vector<FailedBackend> failed;
  if (settings.topology_file || !has_cases(settings.request, true)) return failed;
  for (const std::string_view name : backend_names) {
    const auto names_it = [&](const std::string& device) {
      return device == "all" || backend_of(device) == name;
    };
    if (std::ranges::none_of(settings.devices, names_it)) continue;
    const Backend& backend = backend_named(name);
    if (backend.gpus.empty())
      failed.push_back({std::string(name), backend.trouble, backend.driver_problem});
  }
  return failed;
}

std::vector<DevicePlan> plans_for(const Settings& settings) {
  const Machine machine = chosen_machine(settings);
  probes::Request request = chosen_request(settings);
  if (!request.memory_spec && !settings.topology_file)
    request.memory_spec = probes::memory_spec_of(probes::describe_cpu_and_platform(machine));
  const std::vector<ChosenGpu> gpus = measured_gpus(settings);
  if (gpus.empty() && !measures_cpu(settings)) {
    throw UsageError("--probe {} has nothing to measure on --device {}; see `cubeprobe devices`",
                     joined(request.probes, ","), joined(settings.devices, ","));
  }
  return probes::plan_devices(machine, request, measures_cpu(settings), gpus);
}

void warn_if_no_gpu(std::span<const DevicePlan> plans, const Settings& settings) {
  if (plans.size() == 1 && !plans.front().gpu && std::ranges::count(settings.devices, "all") > 0)
    log_warning("no GPU is measured; `cubeprobe devices` lists what was found");
}

}  // namespace cubeprobe::app
