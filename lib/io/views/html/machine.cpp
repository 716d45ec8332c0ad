// The page's section on the machine: its topology, and the conditions that affect the figures.

#include "lib/analysis/observations/hardware.hpp"
#include "lib/base/number_list.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/html/plot.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/model/platform.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

Markup definition(const std::string& term, const std::string& meaning) {
  return markup("<dt>{}</dt><dd>{}</dd>", term, meaning);
}

Markup package_card(std::span<const Cpu> package) {
  Markup clusters;
  for (const std::vector<Cpu>& cluster : sorted_groups(package, &Cpu::cluster)) {
    Markup cores;
    for (const std::vector<Cpu>& core : sorted_groups(cluster, &Cpu::core)) {
      cores += markup(R"(<li class="c{}">{}</li>)", core.front().kind % plot_colours,
                      joined(cpu_ids(core), "+"));
    }
    clusters += markup(
        R"(<div class="cluster"><p>Shared: {}. Private: {}.</p><ul class="cores">{}</ul></div>)",
        cache_facts(cluster, true), cache_facts(cluster, false), cores);
  }
  return html_card(fmt::format("Package {}", package.front().package),
                   counted(package.size(), "CPU"), clusters);
}

Markup memory_card(const Topology& topology) {
  Markup nodes;
  for (const NumaNode& node : topology.nodes) {
    const std::vector<CpuId> cpus = cpus_of_node(topology.cpus, node.id);
    nodes +=
        definition(fmt::format("node {} {}", node.id, node.kind),
                   fmt::format("{}{}", node.memory == 0 ? "size unknown" : format_size(node.memory),
                               cpus.empty() ? "" : ", CPUs " + format_number_list(cpus)));
  }
  return html_card("Memory", counted(topology.nodes.size(), "NUMA node"),
                   markup("<dl>{}</dl>", nodes));
}

}  // namespace

Markup machine_section(const Report& report) {
  Markup cards;
  Markup conditions;
  for (const DeviceReport& device : report.devices) {
    const Topology& topology = device.machine.topology;
    if (topology.cpus.empty()) continue;
    for (const std::vector<Cpu>& package : sorted_groups(topology.cpus, &Cpu::package)) {
      cards += package_card(package);
    }
    cards += memory_card(topology);
    Markup facts;
    for (const auto& [name, value] : platform_facts(device)) facts += definition(name, value);
    if (!facts.empty())
      cards += html_card("What the system says", "", markup("<dl>{}</dl>", facts));
    conditions += definition("SIMD targets", joined(device.simd_targets));
  }
  for (const auto& [what, value] : settings_of(report)) {
    if (value != "unknown") conditions += definition(what, value);
  }
  cards += html_card("Conditions", "", markup("<dl>{}</dl>", conditions));
  return html_section(
      "The machine",
      "Each box is a core, with the ids of its CPUs, in the cluster that shares its "
      "last cache. Kinds of core differ in colour.",
      html_cards(cards));
}

}  // namespace cubeprobe::views
