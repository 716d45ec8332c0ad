#include "lib/io/views/terminal/machine.hpp"

#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/placement.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

std::string cpu_list(std::span<const Cpu> cpus) {
  return format_number_list(cpu_ids(cpus));
}

std::string packages(const Topology& topology) {
  std::string text;
  for (const std::vector<Cpu>& package : sorted_groups(topology.cpus, &Cpu::package)) {
    text += paragraph(fmt::format("Package {}: CPUs ", package.front().package), cpu_list(package));
    std::vector<CacheCount> previous;
    for (const std::vector<Cpu>& cluster : sorted_groups(package, &Cpu::cluster)) {
      const std::vector<CacheCount> caches = count_caches(cluster);
      const bool alike = !caches.empty() && caches == previous;
      text += paragraph(
          fmt::format("  Cluster {}: ", cluster.front().cluster),
          fmt::format("{}, CPUs {}{}", counted(group_by(cluster, &Cpu::core).size(), "core"),
                      cpu_list(cluster), alike ? "; caches as above" : ""));
      if (!alike) {
        text += paragraph("    private caches: ", cache_facts(cluster, false)) +
                paragraph("    shared caches:  ", cache_facts(cluster, true));
      }
      previous = caches;
    }
  }
  return text;
}

std::string nodes(const Topology& topology) {
  std::string text;
  for (const NumaNode& node : topology.nodes) {
    const std::vector<CpuId> cpus = cpus_of_node(topology.cpus, node.id);
    text += paragraph(
        fmt::format("NUMA node {}: ", node.id),
        fmt::format("{}{}{}{}, {}", node.memory == 0 ? "size unknown" : format_size(node.memory),
                    node.kind.empty() ? "" : " ", node.kind,
                    node.memory_side_cache == 0
                        ? ""
                        : " behind a cache of " + format_size(node.memory_side_cache),
                    cpus.empty() ? "home of no usable CPU" : "CPUs " + format_number_list(cpus)));
  }
  return text;
}

std::string cores(const Topology& topology) {
  std::string text;
  for (const std::vector<Cpu>& kind : sorted_groups(topology.cpus, &Cpu::kind)) {
    const unsigned rank = kind.front().kind;
    if (rank == 0 && kind.size() == topology.cpus.size()) break;
    text += paragraph(fmt::format("Core kind {} ({}): CPUs ", rank, rank == 0 ? "fast" : "slower"),
                      cpu_list(kind));
  }
  std::vector<std::string> siblings;
  for (const std::vector<Cpu>& core : sorted_groups(topology.cpus, &Cpu::core)) {
    if (core.size() > 1) siblings.push_back(joined(cpu_ids(core), "+"));
  }
  return text + paragraph("SMT siblings: ", siblings.empty() ? "none" : joined(siblings, " "));
}

}  // namespace

std::string machine_headline(const Machine& machine, const Style& style) {
  return style.paint(Ink::bold, paragraph("", fmt::format("{}: {}", machine.topology.model,
                                                          machine_facts(machine))));
}

std::string device_headline(const DeviceReport& device, const Style& style) {
  if (!device.gpu) return machine_headline(device.machine, style);
  return style.paint(Ink::bold, paragraph("", fmt::format("{}, {}: {}", device.id, device.name,
                                                          device_facts(device))));
}

std::string render_machine(const Machine& machine, const Style& style) {
  const Topology& topology = machine.topology;
  return machine_headline(machine, style) + "\n" + packages(topology) + nodes(topology) +
         cores(topology) + "\n" +
         paragraph("Placement order: ", joined(cpu_ids(topology.cpus), " ")) +
         paragraph("Worker counts:   ", joined(halvings(full_launch(machine)), " "));
}

}  // namespace cubeprobe::views
