#include "lib/analysis/observations/hardware.hpp"

#include <algorithm>
#include <map>

#include "lib/machine/memory.hpp"

namespace cubeprobe {
namespace {

// Allows for kernels reserving different amounts, yet detects one lost module of 32 (3%).
bool clearly_less_memory(Bytes before, Bytes now) {
  return now != 0 && now + std::max(before / 50, std::min(512 * mib, before / 5)) < before;
}

void add_shortfalls(Shortfalls& found, const DeviceHardware& had, const DeviceHardware& has) {
  const auto add_if_fewer = [&](std::vector<Shortfall>& list, Resource resource,
                                std::size_t DeviceHardware::* count) {
    if (has.*count < had.*count) list.push_back({resource, has.id, has.*count, had.*count});
    return has.*count < had.*count;
  };
  // A cpuset that hides NUMA nodes hides their memory too.
  bool hides_nodes = false;
  if (has.usable_cpus > 0) {
    const bool all_online = has.installed_cpus >= had.installed_cpus;
    std::vector<Shortfall>& list = all_online ? found.withheld : found.lost;
    const bool fewer_usable =
        add_if_fewer(list, Resource::usable_cpus, &DeviceHardware::usable_cpus);
    if (!fewer_usable) {
      add_if_fewer(found.lost, Resource::installed_cpus, &DeviceHardware::installed_cpus);
      add_if_fewer(found.withheld, Resource::quota_cpus, &DeviceHardware::workers);
    }
    hides_nodes = all_online && fewer_usable && has.numa_nodes < had.numa_nodes;
    if (has.numa_nodes > 0) {
      add_if_fewer(hides_nodes ? found.withheld : found.lost, Resource::numa_nodes,
                   &DeviceHardware::numa_nodes);
    }
    Shortfall features{Resource::simd_features, has.id};
    std::ranges::set_difference(had.simd_features, has.simd_features,
                                std::back_inserter(features.names));
    if (!features.names.empty()) found.lost.push_back(std::move(features));
  }
  add_if_fewer(found.lost, Resource::multiprocessors, &DeviceHardware::multiprocessors);
  if (!hides_nodes && clearly_less_memory(had.memory, has.memory))
    found.lost.push_back({Resource::memory, has.id, has.memory, had.memory});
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
          device.conditions.cpu_signature,
          memory,
          std::max(topology.installed_cpus, topology.cpus.size()),
          topology.cpus.size(),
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

bool has_devices_of(const Inventory& inventory, std::string_view backend) {
  return std::ranges::any_of(
      inventory, [&](const DeviceHardware& device) { return backend_of(device.id) == backend; });
}

Shortfalls shortfalls(const Inventory& before, const Inventory& now) {
  Shortfalls found;
  const bool by_address = can_match_by_address(before, now);
  for (const DeviceHardware& device : before) {
    const auto still = std::ranges::find_if(now, [&](const DeviceHardware& has) {
      return by_address ? is_same_card(has, device) : has.id == device.id;
    });
    if (still != now.end()) {
      add_shortfalls(found, device, *still);
      continue;
    }
    found.lost.push_back({.device = device.id, .names = {device.name}});
    if (by_address && !device.pci_address.empty())
      found.lost.back().names.push_back(device.pci_address);
  }
  return found;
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
    if (ids.contains(result.id.device)) result.id.device = ids.at(result.id.device);
  }
  return report;
}

}  // namespace cubeprobe
