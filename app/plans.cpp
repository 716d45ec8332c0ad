#include "app/plans.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

bool has_cases(const probes::Request& request, bool gpu) {
  return std::ranges::any_of(probes::all_probes(), [&](const probes::Probe& probe) {
    return (gpu ? probe.gpu_cases != nullptr : probe.cpu_cases != nullptr) &&
           std::ranges::count(request.probes, probe.name) > 0;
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

probes::Request request_for(const Machine& machine, const Settings& settings) {
  probes::Request request = chosen_request(settings);
  if (!request.memory_spec && !settings.topology_file)
    request.memory_spec = probes::memory_spec_of(probes::describe_cpu_and_platform(machine));
  return request;
}

std::vector<DevicePlan> plans_for(const Settings& settings) {
  const Machine machine = chosen_machine(settings);
  probes::Request request = request_for(machine, settings);
  const std::vector<ChosenGpu> gpus = measured_gpus(settings);
  const std::size_t count = gpus.size() + (measures_cpu(settings) ? 1 : 0);
  if (count == 0) {
    throw UsageError("--probe {} has nothing to measure on --device {}; see `cubeprobe devices`",
                     joined(request.probes, ","), joined(settings.devices, ","));
  }
  if (request.budget) *request.budget /= static_cast<double>(count);
  if (request.time_limit) *request.time_limit /= static_cast<double>(count);
  for (const ChosenGpu& gpu : gpus) {
    if (!gpu.missing) request.gpus.push_back(gpu.facts);
  }
  std::vector<DevicePlan> plans;
  if (measures_cpu(settings)) plans.push_back({probes::make_plan(machine, request)});
  for (const ChosenGpu& gpu : gpus)
    plans.push_back({probes::make_plan(machine, request, gpu.facts), gpu});
  return plans;
}

DeviceReport describe_device(const DevicePlan& planned) {
  return planned.gpu ? probes::describe_gpu(planned.gpu->facts)
                     : probes::describe_cpu(planned.plan.machine);
}

}  // namespace cubeprobe::app
