#include "lib/io/views/layout/machine.hpp"

#include "lib/analysis/observations/run.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/platform.hpp"
#include "lib/machine/placement.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

Text labelled(std::string label, std::string text) {
  return {std::move(text), Tone::plain, std::move(label)};
}

std::string cpu_list(std::span<const Cpu> cpus) {
  return format_number_list(cpu_ids(cpus));
}

std::string node_text(const NumaNode& node, const Topology& topology) {
  const std::vector<CpuId> cpus = cpus_of_node(topology.cpus, node.id);
  return fmt::format("{}{}{}{}, {}", node.memory == 0 ? "size unknown" : format_size(node.memory),
                     node.kind.empty() ? "" : " ", node.kind,
                     node.memory_side_cache == 0
                         ? ""
                         : " behind a cache of " + format_size(node.memory_side_cache),
                     cpus.empty() ? "home of no usable CPU" : "CPUs " + format_number_list(cpus));
}

void add_package(Document& document, std::span<const Cpu> package) {
  document.add(
      labelled(fmt::format("Package {}: CPUs ", package.front().package), cpu_list(package)));
  std::vector<CacheCount> previous;
  for (const std::vector<Cpu>& cluster : sorted_groups(package, &Cpu::cluster)) {
    const std::vector<CacheCount> caches = count_caches(cluster);
    const bool alike = !caches.empty() && caches == std::exchange(previous, caches);
    document.add(
        labelled(fmt::format("  Cluster {}: ", cluster.front().cluster),
                 fmt::format("{}, CPUs {}{}", counted(group_by(cluster, &Cpu::core).size(), "core"),
                             cpu_list(cluster), alike ? "; caches as above" : "")));
    if (alike) continue;
    document.add(labelled("    private caches: ", cache_facts(cluster, false)));
    document.add(labelled("    shared caches:  ", cache_facts(cluster, true)));
  }
}

void add_cores(Document& document, const Topology& topology) {
  for (const std::vector<Cpu>& kind : sorted_groups(topology.cpus, &Cpu::kind)) {
    const unsigned rank = kind.front().kind;
    if (rank == 0 && kind.size() == topology.cpus.size()) break;
    document.add(
        labelled(fmt::format("Core kind {} ({}): CPUs ", rank, rank == 0 ? "fast" : "slower"),
                 cpu_list(kind)));
  }
  std::vector<std::string> siblings;
  for (const std::vector<Cpu>& core : sorted_groups(topology.cpus, &Cpu::core)) {
    if (core.size() > 1) siblings.push_back(joined(cpu_ids(core), "+"));
  }
  document.add(labelled("SMT siblings: ", siblings.empty() ? "none" : joined(siblings, " ")));
}

Panel package_panel(std::span<const Cpu> package) {
  Panel panel{fmt::format("Package {}", package.front().package), counted(package.size(), "CPU")};
  for (const std::vector<Cpu>& cluster : sorted_groups(package, &Cpu::cluster)) {
    panel.groups.push_back({fmt::format("Shared: {}. Private: {}.", cache_facts(cluster, true),
                                        cache_facts(cluster, false))});
    for (const std::vector<Cpu>& core : sorted_groups(cluster, &Cpu::core))
      panel.groups.back().boxes.push_back({joined(cpu_ids(core), "+"), core.front().kind});
  }
  return panel;
}

std::string gpu_details(const GpuFacts& gpu, bool in_all) {
  const auto& planes = gpu.properties.planes;
  return fmt::format("{}; {}. Driver {}.{}{}",
                     planes ? fmt::format("Planes of {}", planes->most_size) : "No planes",
                     gpu.has_f64 ? "f64" : "no f64", gpu.driver,
                     gpu.pci_address.empty() ? "" : fmt::format(" At {}.", gpu.pci_address),
                     in_all ? ""
                            : fmt::format(" It is {}, so it is measured only when named.",
                                          gpu.is_cpu ? "the CPU" : "a CUDA device too"));
}

}  // namespace

Text machine_headline(const Machine& machine) {
  return {fmt::format("{}: {}", machine.topology.model, machine_facts(machine)), Tone::strong};
}

Text device_headline(const DeviceReport& device) {
  return {fmt::format("{}{}: {}", device.gpu ? device.id + ", " : "", name_with_family(device),
                      device_facts(device)),
          Tone::strong};
}

void add_machine_panels(Document& document, const Report& report) {
  document.start({"The machine",
                  "Each box is a core, with the ids of its CPUs, in the cluster that shares its "
                  "last cache. Kinds of core differ in colour."});
  document.sections.back().folded = true;
  Panel conditions{"Conditions"};
  for (const DeviceReport& device : report.devices) {
    const Topology& topology = device.machine.topology;
    if (topology.cpus.empty()) continue;
    for (const std::vector<Cpu>& package : sorted_groups(topology.cpus, &Cpu::package))
      document.add(package_panel(package));
    Panel memory{"Memory", counted(topology.nodes.size(), "NUMA node")};
    for (const NumaNode& node : topology.nodes)
      memory.facts.push_back({fmt::format("node {}", node.id), node_text(node, topology)});
    document.add(memory);
    document.add(Panel{.title = "What the system says", .facts = platform_facts(device)});
    conditions.facts.push_back({"SIMD targets", joined(device.simd_targets)});
  }
  for (const auto& [what, value] : settings_of(report)) {
    if (value != "unknown") conditions.facts.push_back({what, value});
  }
  document.add(conditions);
}

Document topology_document(const Machine& machine) {
  const Topology& topology = machine.topology;
  Document document;
  document.add(machine_headline(machine));
  document.start();
  for (const std::vector<Cpu>& package : sorted_groups(topology.cpus, &Cpu::package))
    add_package(document, package);
  for (const NumaNode& node : topology.nodes)
    document.add(labelled(fmt::format("NUMA node {}: ", node.id), node_text(node, topology)));
  add_cores(document, topology);
  document.start();
  document.add(labelled("Placement order: ", joined(cpu_ids(topology.cpus), " ")));
  std::vector<std::size_t> counts = halvings(full_launch(machine));
  std::ranges::copy(lesser_halvings(counts.front()), std::back_inserter(counts));
  document.add(labelled("Worker counts:   ", joined(counts, " ")));
  return document;
}

Document devices_document(const DeviceReport& cpu, std::span<const ListedBackend> backends) {
  const auto label = [](const std::string& id) { return fmt::format("{:<9} ", id); };
  const auto line = [&](const DeviceReport& device) {
    return Text{device.name + ": " + device_facts(device), Tone::strong, label(device.id)};
  };
  List list{{line(cpu)}};
  for (const auto& [name, trouble, gpus] : backends) {
    if (gpus.empty()) list.items.push_back({"unavailable: " + trouble, Tone::faint, label(name)});
    for (const auto& [device, in_all] : gpus) {
      list.items.push_back(line(device));
      if (device.gpu) list.items.back().more = {gpu_details(*device.gpu, in_all)};
    }
  }
  Document document;
  document.add(list);
  return document;
}

}  // namespace cubeprobe::views
