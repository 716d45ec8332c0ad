#include "model/machines.hpp"

#include "lib/base/files.hpp"
#include "lib/base/text.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {
namespace {

// A module of 64 GiB on each of 24 channels.
Platform epyc_platform(unsigned nodes) {
  Platform platform{.vendor = "Modelled", .product = "server", .packages = 2, .numa_nodes = nodes};
  for (unsigned at = 0; at < 24; ++at) {
    platform.slots.push_back({fmt::format("CPU{}_DIMM_{:c}1", at / 12, 'A' + at % 12), "", 64 * gib,
                              "DDR5", 4800, 4800});
  }
  return platform;
}

TrueHardware epyc_within(unsigned nodes, const Limits& limits) {
  const std::string description = fmt::format(
      "pack:2 numa:{}(memory={}GiB) l3:{}(size=32MiB) l2:8(size=1MiB) l1d:1(size=32KiB) core:1 "
      "pu:2",
      nodes / 2, 1536 / nodes, 24 / nodes);
  return {.name = fmt::format("2 x EPYC 9654 with {} nodes", nodes),
          .reported = imagined_machine(description, {}, limits),
          .l1 = 32 * kib,
          .l2 = mib,
          .l3 = 32 * mib,
          .core_rate = {220e9, 105e9, 80e9, 40e9},
          .l3_limit = 560e9,
          .cluster_limit = 55e9,
          .node_limit = 760e9 / nodes,
          .latency = {1.1e-9, 3.9e-9, 14e-9, 115e-9},
          .core_flops = 110e9,
          .daemons = 0.5,
          .signature = "AuthenticAMD-25-17-1",
          .platform = epyc_platform(nodes)};
}

TrueHardware xeon_cores(const std::string& name, const std::string& description, Bytes l3) {
  return {.name = name,
          .reported = imagined_machine(description),
          .l1 = 48 * kib,
          .l2 = 2 * mib,
          .l3 = l3,
          .core_rate = {330e9, 110e9, 26e9, 11e9},
          .l3_limit = 300e9,
          .cluster_limit = 1000e9,
          .node_limit = 440e9,
          .latency = {1.7e-9, 5.3e-9, 33e-9, 125e-9},
          .core_flops = 170e9,
          .daemons = 0.02};
}

std::string guest_with_l3(std::string_view size) {
  return fmt::format(
      "pack:1 numa:1(memory=128GiB) l3:1(size={}) l2:4(size=2MiB) l1d:1(size=48KiB) core:1 pu:2",
      size);
}

// An optional folder of CSV files whose columns are kernel, threads per node, nodes and MB/s.
std::filesystem::path measured_curves() {
  return real_topologies() / "../real/scaling";
}

// One node's triad rate at each thread count, measured with every node at work.
std::vector<double> triad_of_each_node(const std::string& file, unsigned nodes) {
  std::vector<double> rates;
  for (const std::string& line : split(read_system_file(measured_curves() / file), '\n')) {
    const std::vector<std::string> cells = split(line, ',');
    if (cells.front() == "Triad" && to_number(cells.at(2)) == nodes) {
      rates.push_back(std::stod(cells.at(3)) * 1e6 / nodes);
    }
  }
  return rates;
}

std::vector<TrueHardware> servers_with_measured_curves() {
  TrueHardware large = epyc_server(8);
  large.name = "128 cores with a measured curve";
  large.reported = imagined_machine(
      "pack:2 numa:4(memory=32GiB) l3:2(size=32MiB) l2:8(size=512KiB) l1d:1(size=32KiB) core:1 "
      "pu:1");
  large.platform.reset();
  large.l2 = 512 * kib;
  large.measured_node_rates = triad_of_each_node("128-cores-8-nodes.csv", 8);

  TrueHardware small = xeon_cores("40 cores with a measured curve",
                                  "pack:2 numa:1(memory=96GiB) l3:1(size=28160KiB) "
                                  "l2:20(size=1MiB) l1d:1(size=32KiB) core:1 pu:1",
                                  28160 * kib);
  small.l1 = 32 * kib;
  small.l2 = mib;
  small.measured_node_rates = triad_of_each_node("40-cores.csv", 2);
  return {large, small};
}

}  // namespace

TrueHardware epyc_server(unsigned nodes) {
  return epyc_within(nodes, {});
}

TrueHardware xeon_with_sub_numa_clusters() {
  TrueHardware xeon = xeon_cores("2 x Xeon with sub-NUMA clustering",
                                 "pack:2 l3:1(size=105MiB) numa:4(memory=64GiB) l2:14(size=2MiB) "
                                 "l1d:1(size=48KiB) core:1 pu:2",
                                 105 * mib / 4);
  xeon.node_limit = 62e9;
  xeon.daemons = 0.5;
  return xeon;
}

TrueHardware guest_that_reports_its_hosts_l3() {
  return xeon_cores("a guest that reports its host's L3", guest_with_l3("260MiB"), 32 * mib);
}

TrueHardware guest_that_hides_its_l3() {
  return xeon_cores("a guest that hides most of its L3", guest_with_l3("16MiB"), 160 * mib);
}

TrueHardware guest_that_is_moved() {
  return {.name = "a guest that its host moves",
          .reported = imagined_machine("pack:1 numa:1(memory=24GiB) l3:1(size=32MiB) "
                                       "l2:2(size=512KiB) l1d:1(size=32KiB) core:1 pu:1"),
          .l1 = 32 * kib,
          .l2 = 512 * kib,
          .l3 = 32 * mib,
          .core_rate = {190e9, 95e9, 72e9, 25e9},
          .core_pays_for_fetches = true,
          .l3_limit = 560e9,
          .cluster_limit = 38e9,
          .cluster_store_limit = 24e9,
          .node_limit = 300e9,
          .latency = {1.2e-9, 3.7e-9, 15e-9, 120e-9},
          .core_flops = 100e9,
          .daemons = 0.005,
          .platform = Platform{.hypervisor = "KVM"},
          .host = SharedHost{Seconds(6), Seconds(3), 0.07}};
}

TrueHardware pod_on_epyc() {
  TrueHardware pod = epyc_within(2, {.quota = CpuQuota{2, Seconds(0.1)}});
  pod.name = "a pod of 2 CPUs on the EPYC";
  return pod;
}

std::vector<TrueHardware> modelled_machines() {
  std::vector machines{epyc_server(2),
                       epyc_server(8),
                       xeon_with_sub_numa_clusters(),
                       guest_that_reports_its_hosts_l3(),
                       guest_that_hides_its_l3(),
                       pod_on_epyc()};
  if (std::filesystem::exists(measured_curves())) {
    std::ranges::move(servers_with_measured_curves(), std::back_inserter(machines));
  }
  return machines;
}

}  // namespace cubeprobe::probes
