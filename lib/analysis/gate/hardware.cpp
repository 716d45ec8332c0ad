#include "lib/analysis/gate/hardware.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/report/memory_bus.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::gate {
namespace {

// Allows for kernels reserving different amounts, yet detects one lost module of 32 (3%).
bool clearly_less_memory(Bytes before, Bytes now) {
  return now != 0 && now + std::max(before / 50, std::min(512 * mib, before / 5)) < before;
}

void add_losses(std::vector<std::string>& lost, const DeviceHardware& had,
                const DeviceHardware& has, std::string_view was) {
  const std::string where = has.id == "cpu" ? "" : " on " + has.id;
  const auto fewer = [&](std::size_t DeviceHardware::* count, std::string_view noun) {
    if (has.*count >= had.*count) return false;
    lost.push_back(fmt::format("{}{}, {} {}", counted(has.*count, noun), where, was, had.*count));
    return true;
  };
  if (has.usable_cpus > 0) {
    std::ignore = fewer(&DeviceHardware::usable_cpus, "usable CPU") ||
                  fewer(&DeviceHardware::installed_cpus, "installed CPU") ||
                  fewer(&DeviceHardware::workers, "quota-limited CPU");
    if (has.numa_nodes > 0) fewer(&DeviceHardware::numa_nodes, "NUMA node");
    std::vector<std::string> features;
    std::ranges::set_difference(had.simd_features, has.simd_features, std::back_inserter(features));
    if (!features.empty()) {
      lost.push_back(
          fmt::format("the SIMD feature{} {}", features.size() == 1 ? "" : "s", joined(features)));
    }
  }
  fewer(&DeviceHardware::multiprocessors, "multiprocessor");
  if (clearly_less_memory(had.memory, has.memory)) {
    lost.push_back(fmt::format("{} of memory{}, {} {}", format_size(has.memory), where, was,
                               format_size(had.memory)));
  }
}

// Coarse, because the share varies by a few percent from run to run.
std::string huge_pages_granted(double share) {
  if (share < 0.1) return "none";
  return share > 0.9 ? "all" : "some";
}

std::map<std::string, std::string> platform_settings(const DeviceReport& cpu) {
  const auto& platform = cpu.platform;
  if (!platform) return {};
  const MemoryBus bus = memory_bus_of(cpu);
  std::map<std::string, std::string> found{
      {"product", platform->product},
      {"hypervisor", platform->hypervisor.value_or("none")},
      {"memory bus", bus.rate() ? bus.name() : ""},
      {"energy preference", platform->scaling.energy_preference}};
  if (const auto boost = platform->scaling.boost) found["boost"] = *boost ? "on" : "off";
  return found;
}

DeviceHardware hardware_of(const DeviceReport& device) {
  const std::size_t multiprocessors = device.gpu ? device.gpu->multiprocessors : 0;
  const Topology& topology = device.machine.topology;
  Bytes memory = device.memory();
  std::size_t nodes = topology.nodes.size();
  // A saved report may list a GPU's memory among the CPU's nodes.
  for (const NumaNode& node : topology.nodes) {
    if (!is_gpu_memory(node.kind)) continue;
    memory -= std::min(memory, node.memory);
    --nodes;
  }
  // A machine that hides its NUMA nodes shows a single node of size 0.
  if (nodes == 1 && topology.nodes.front().memory == 0) nodes = 0;
  return {device.id,
          device.name,
          memory,
          topology.cpus.size(),
          topology.installed_cpus,
          topology.cpus.empty() ? 0 : full_launch(device.machine),
          nodes,
          multiprocessors,
          device.conditions.simd_features,
          device.gpu ? device.gpu->pci_address : ""};
}

bool is_same_card(const DeviceHardware& one, const DeviceHardware& other) {
  return one.pci_address == other.pci_address && backend_of(one.id) == backend_of(other.id);
}

// When a GPU goes, those after it move up, so only its address tells which it was. Another
// machine's cards, or the instances of one card, can't be matched like that.
bool can_match_by_address(const Inventory& before, const Inventory& now) {
  return std::ranges::all_of(now, [&](const DeviceHardware& has) {
    const auto is_it = [&](const DeviceHardware& other) { return is_same_card(has, other); };
    return std::ranges::count_if(before, is_it) == 1 && std::ranges::count_if(now, is_it) == 1;
  });
}

}  // namespace

Inventory inventory_of(const Report& report) {
  Inventory inventory;
  std::ranges::transform(report.devices, std::back_inserter(inventory), hardware_of);
  return inventory;
}

std::vector<std::string> lost_hardware(const Inventory& before, const Inventory& now,
                                       std::string_view was) {
  std::vector<std::string> lost;
  const bool by_address = can_match_by_address(before, now);
  for (const DeviceHardware& device : before) {
    const auto still = std::ranges::find_if(now, [&](const DeviceHardware& has) {
      return by_address ? is_same_card(has, device) : has.id == device.id;
    });
    if (still != now.end()) {
      add_losses(lost, device, *still, was);
    } else {
      const bool placed = by_address && !device.pci_address.empty();
      lost.push_back(fmt::format("the device {} ({}{})", device.id, device.name,
                                 placed ? " at " + device.pci_address : ""));
    }
  }
  return lost;
}

Report numbered_as_in(std::span<const Report> baseline, Report report) {
  if (std::ranges::none_of(report.devices,
                           [](const DeviceReport& each) { return each.gpu.has_value(); }))
    return report;
  const Inventory now = inventory_of(report);
  Inventory before;
  for (const Report& each : baseline) {
    Inventory had = inventory_of(each);
    if (had.size() > before.size() && can_match_by_address(had, now)) before = std::move(had);
  }
  std::map<std::string, std::string> ids;
  for (const DeviceHardware& has : now) {
    for (const DeviceHardware& had : before) {
      if (is_same_card(has, had)) ids[has.id] = had.id;
    }
  }
  for (DeviceReport& device : report.devices) {
    if (ids.contains(device.id)) device.id = ids.at(device.id);
  }
  for (Result& result : report.results) {
    const std::string device = device_of(result.id);
    if (ids.contains(device)) result.id.replace(0, device.size(), ids.at(device));
  }
  return report;
}

bool has_devices_of(const Report& report, std::string_view backend) {
  return std::ranges::any_of(
      report.devices, [&](const DeviceReport& device) { return backend_of(device.id) == backend; });
}

std::string driver_problem(const Report& before, const Report& now) {
  for (const FailedBackend& backend : now.backends) {
    if (backend.driver_problem && has_devices_of(before, backend.name)) return backend.sentence();
  }
  return "";
}

std::vector<std::size_t> nearest_in_size(std::span<const Inventory> sizes,
                                         const Inventory& candidate) {
  std::vector<std::size_t> same;
  std::vector<std::size_t> smaller;
  std::vector<std::size_t> larger;
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (!lost_hardware(sizes[at], candidate).empty()) {
      larger.push_back(at);
    } else {
      (lost_hardware(candidate, sizes[at]).empty() ? same : smaller).push_back(at);
    }
  }
  const std::size_t not_larger = same.size() + smaller.size();
  if (not_larger < 3 && 2 * not_larger <= larger.size()) return larger;
  return same.empty() ? smaller : same;
}

std::map<std::string, std::string> circumstances_of(const Report& report) {
  std::map<std::string, std::string> found{{"cubeprobe", report.version}};
  if (const DeviceReport* const cpu = find_device(report, "cpu")) {
    const Conditions& conditions = cpu->conditions;
    const auto& [topology, limits] = cpu->machine;
    std::set<unsigned> cores;
    for (const Cpu& each : topology.cpus) cores.insert(each.core);
    found.insert({{"kernel", conditions.kernel},
                  {"firmware", conditions.firmware},
                  {"microcode", conditions.microcode},
                  {"governor", conditions.governor},
                  {"power source", conditions.power_source},
                  {"transparent huge pages", conditions.transparent_huge_pages},
                  {"cores", cores.empty() ? "" : std::to_string(cores.size())},
                  {"CPU quota", limits.quota ? fmt::format("{:.3g}", limits.quota->cpus) : "none"},
                  {"memory limit", limits.memory ? format_size(*limits.memory) : "none"}});
    found.merge(platform_settings(*cpu));
    // These two are known only after a measurement.
    if (cpu->huge_page_share)
      found["huge pages granted"] = huge_pages_granted(*cpu->huge_page_share);
    if (!report.results.empty()) found["pinned"] = cpu->pinned ? "yes" : "no";
  }
  for (const DeviceReport& device : report.devices) {
    if (!device.gpu) continue;
    found[device.id + " driver"] = device.gpu->driver;
    if (const auto bus = device.gpu->bus_rate)
      found[device.id + " bus rate"] = format_rate(*bus, "B/s");
  }
  for (auto& [what, value] : found) {
    if (value.empty()) value = "unknown";
  }
  return found;
}

std::vector<Difference> differences(std::span<const Report* const> baseline,
                                    const Report& candidate) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Report* const report : baseline) {
    for (const auto& [what, value] : circumstances_of(*report)) seen[what].insert(value);
  }
  std::vector<Difference> found;
  for (const auto& [what, value] : circumstances_of(candidate)) {
    const std::set<std::string>& values = seen[what];
    if (values.empty() || values.contains(value)) continue;
    found.push_back({what, joined(values, " or "), value});
  }
  return found;
}

}  // namespace cubeprobe::gate
