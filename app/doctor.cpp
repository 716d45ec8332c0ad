#include "lib/io/views/layout/doctor.hpp"

#include "app/commands.hpp"
#include "app/console.hpp"
#include "lib/analysis/health/coverage.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/files.hpp"
#include "lib/base/number_list.hpp"
#include "lib/io/formats/device.hpp"
#include "lib/io/formats/platform.hpp"
#include "lib/machine/cpu_name.hpp"
#include "lib/machine/discover.hpp"
#include "lib/machine/read_platform.hpp"
#include "lib/machine/sysfs.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/runtime/devices/gpu_monitor.hpp"

namespace cubeprobe::app {
namespace {

namespace fs = std::filesystem;

Topology doctored_topology(const Settings& settings) {
  if (settings.topology_file) return topology_from_xml(*settings.topology_file);
  if (!settings.sysroot) return discover_topology(thread_affinity());
  Topology topology;
  const fs::path cpus = *settings.sysroot / "sys/devices/system/cpu";
  const std::vector<CpuId> online = numbers_in_system_list(read_system_file(cpus / "online"));
  if (!online.empty()) complete_from_sysfs(topology, online, *settings.sysroot);
  return topology;
}

DeviceReport doctored_cpu(const Settings& settings) {
  DeviceReport cpu{.id = "cpu", .machine = {doctored_topology(settings)}};
  Topology& topology = cpu.machine.topology;
  Platform platform;
  // This machine's files say nothing of the one in a topology file.
  if (settings.sysroot || !settings.topology_file) {
    const fs::path root = settings.sysroot.value_or("/");
    platform = read_platform(root);
    cpu.conditions = read_conditions(topology.cpus, root);
    const std::string name = cpu_name(with_cpuinfo({}, read_system_file(root / "proc/cpuinfo")));
    if (topology.model.empty() || (settings.sysroot && !is_stand_in_name(name)))
      topology.model = name;
  }
  if (settings.topology_file && platform.packages == 0)
    platform.packages = group_by(topology.cpus, &Cpu::package).size();
  if (settings.topology_file && platform.numa_nodes == 0)
    platform.numa_nodes = group_by(topology.cpus, &Cpu::node).size();
  cpu.name = topology.model;
  cpu.platform = std::move(platform);
  return cpu;
}

void require_sysroot(const fs::path& root) {
  std::error_code absent;
  for (const char* const folder : {"proc", "sys", "run"}) {
    for (const auto& entry : fs::recursive_directory_iterator(
             root / folder, fs::directory_options::skip_permission_denied, absent)) {
      if (entry.is_regular_file(absent)) return;
    }
  }
  throw UsageError(
      "--sysroot {:?} has no files in proc, sys or run; mount or copy the host's there",
      root.string());
}

Json diagnosis_to_json(const Report& report, const health::Findings& findings) {
  const DeviceReport& cpu = report.devices.front();
  Json json{{"name", cpu.name},
            {"family", or_null(family_of(cpu).name)},
            {"memory", formats::memory_bus_to_json(cpu)},
            {"usual", formats::usual_to_json(cpu)},
            {"not_checked", health::coverage_of(report).not_checked},
            {"findings", formats::findings_to_json(findings)},
            {"platform", formats::platform_to_json(cpu.platform.value_or(Platform{}))},
            {"gpus", Json::array()}};
  for (const DeviceReport& device : report.devices) {
    if (!device.gpu || !device.gpu_status) continue;
    json["gpus"].push_back({{"name", or_null(device.name)},
                            {"pci_address", or_null(device.gpu->pci_address)},
                            {"gpu_status", formats::gpu_status_to_json(*device.gpu_status)}});
  }
  return json;
}

}  // namespace

ExitCode doctor_command(const Settings& settings) {
  if (settings.sysroot) require_sysroot(*settings.sysroot);
  Report report{.devices = {doctored_cpu(settings)}};
  if (!settings.sysroot && !settings.topology_file) {
    report.devices.front().machine.limits = read_limits();
    for (const auto& [facts, status] : idle_nvidia_gpus())
      report.devices.push_back(
          {.id = facts.id(), .name = facts.name, .gpu = facts, .gpu_status = status});
  }
  const health::Findings findings = health::findings_of(report);
  if (settings.json) {
    print(dump_json(diagnosis_to_json(report, findings)));
  } else {
    show(views::doctor_document(report, findings));
  }
  return health::has_fault(findings) ? ExitCode::hardware_fault : ExitCode::ok;
}

}  // namespace cubeprobe::app
