#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "probes/sweep.hpp"

namespace cubeprobe::app {
namespace {

std::vector<views::ListedBackend> listed_backends() {
  const std::vector<ChosenGpu> all = choose_gpus(std::vector<std::string>{"all"});
  std::vector<views::ListedBackend> backends;
  for (const std::string_view name : backend_names) {
    backends.push_back({std::string(name), backend_named(name).trouble});
    for (const GpuFacts& gpu : backend_named(name).gpus) {
      const auto is_it = [&](const ChosenGpu& each) { return each.facts.id() == gpu.id(); };
      backends.back().gpus.push_back({probes::describe_gpu(gpu), std::ranges::any_of(all, is_it)});
    }
  }
  return backends;
}

Json devices_to_json(const DeviceReport& cpu, std::span<const views::ListedBackend> backends) {
  Json json{
      {"devices",
       {{{"id", cpu.id}, {"name", cpu.name}, {"fingerprint", cpu.fingerprint}, {"in_all", true}}}},
      {"backends", Json::array()}};
  for (const auto& [name, trouble, gpus] : backends) {
    json["backends"].push_back(
        {{"name", name}, {"available", !gpus.empty()}, {"reason", or_null(trouble)}});
    for (const auto& [device, in_all] : gpus) {
      json["devices"].push_back(formats::device_to_json(device));
      json["devices"].back()["in_all"] = in_all;
    }
  }
  return json;
}

}  // namespace

ExitCode devices_command(const Settings& settings) {
  const DeviceReport cpu = probes::describe_cpu(chosen_machine(settings));
  if (settings.json) {
    print(dump_json(devices_to_json(cpu, listed_backends())));
  } else {
    show(views::devices_document(cpu, listed_backends()));
  }
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
