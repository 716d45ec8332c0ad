// Findings about a NUMA node, cluster or core that is slower than those like it.
#include <set>

#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::health {
namespace {

struct Part {
  unsigned id = 0;
  double value = 0;
  std::string design;    // Parts are alike if they have the same design and about as many CPUs.
  std::size_t cpus = 0;  // Those that were measured.
};

struct SlowPart {
  unsigned id = 0;
  double share = 0;  // Its speed over the median of those like it.
  std::string evidence;
};

// The shares of its like's speed under which a part is named, and under which it is at fault. The
// nodes of a healthy server agree within 4%, and one channel of six is 17%.
struct Bars {
  double named = 0.88;
  double fault = 0.8;
};
constexpr Bars guest_bars{0.75, 0.6};

std::vector<SlowPart> slow_among(std::span<const Part> parts, const std::string& unit,
                                 std::string_view noun, double bar) {
  std::vector<SlowPart> slow;
  for (const Part& part : parts) {
    std::vector<double> alike;
    for (const Part& other : parts) {
      const auto [fewer, more] = std::minmax(part.cpus, other.cpus);
      if (&other != &part && other.design == part.design && 10 * fewer >= 9 * more)
        alike.push_back(other.value);
    }
    if (alike.empty()) continue;
    const double usual = stats::quantile(std::move(alike), 0.5);
    const double share = unit == "s" ? usual / part.value : part.value / usual;
    if (share >= bar) continue;
    slow.push_back({part.id, share,
                    fmt::format("{} {} has {} against {}", noun, part.id,
                                format_rate(part.value, unit), format_rate(usual, unit))});
  }
  return slow;
}

std::set<unsigned> ids_of(std::span<const SlowPart> slow) {
  std::set<unsigned> ids;
  for (const SlowPart& part : slow) ids.insert(part.id);
  return ids;
}

// Completes `finding`, which has its id, advice and reach, and adds it if any part is slow.
void name_slow(Findings& findings, Finding finding, std::string_view noun,
               std::vector<SlowPart> slow, Bars bars) {
  if (slow.empty()) return;
  std::ranges::sort(slow, {}, &SlowPart::share);
  std::vector<std::string> evidence;
  for (const SlowPart& part : slow) evidence.push_back(part.evidence);
  std::vector<std::string> ids;
  for (const unsigned id : ids_of(slow)) ids.push_back(std::to_string(id));
  const bool one = ids.size() == 1;
  finding.severity = slow.front().share < bars.fault ? Severity::fault : Severity::warning;
  finding.message = fmt::format("{}{} {} {} slower than the others like {}.", noun, one ? "" : "s",
                                some_of(ids, 8), one ? "is" : "are", one ? "it" : "them");
  finding.evidence = fmt::format("Measured: {}.", some_of(evidence, 3));
  finding.cost = fmt::format("Up to {} of the speed there, and of any job that waits for it.",
                             format_percent(1 - slow.front().share));
  findings.push_back(std::move(finding));
}

// Each node's CPUs on its own memory.
std::vector<Part> nodes_in(const Figures* figures, const Topology& topology, bool by_cpus) {
  if (figures == nullptr || !figures->charts.matrix) return {};
  const Matrix& matrix = *figures->charts.matrix;
  const std::set<CpuId> used(figures->fastest.cpus.begin(), figures->fastest.cpus.end());
  std::vector<Part> parts;
  for (std::size_t row = 0; row < matrix.values.size(); ++row) {
    const unsigned id = matrix.rows.ids[row];
    const auto column = std::ranges::find(matrix.columns.ids, id);
    if (column == matrix.columns.ids.end()) continue;
    const auto& cell =
        matrix.values[row][static_cast<std::size_t>(column - matrix.columns.ids.begin())];
    if (!cell) continue;
    const auto node = std::ranges::find(topology.nodes, id, &NumaNode::id);
    const auto cpus = std::ranges::count_if(cpus_of_node(topology.cpus, id),
                                            [&](CpuId cpu) { return used.contains(cpu); });
    parts.push_back({id, *cell, node == topology.nodes.end() ? "" : node->kind,
                     static_cast<std::size_t>(cpus)});
  }
  // Latency is measured on one CPU, and a report need not say which CPUs each node has.
  if (!by_cpus || std::ranges::count(parts, 0U, &Part::cpus) > 0) {
    for (Part& part : parts) part.cpus = 0;
  }
  return parts;
}

std::vector<Part> clusters_in(const Figures* figures, const Topology& topology) {
  if (figures == nullptr || !figures->charts.series) return {};
  std::vector<Part> parts;
  for (const auto& [id, value, peak] : figures->charts.series->points) {
    std::vector<Cpu> cpus;
    for (const Cpu& cpu : topology.cpus) {
      if (cpu.cluster == id && std::ranges::count(figures->fastest.cpus, cpu.id) > 0)
        cpus.push_back(cpu);
    }
    if (cpus.empty()) continue;
    parts.push_back({cpus.front().cluster, value,
                     fmt::format("{} {}", cpus.front().kind, cpus.front().node.has_value()),
                     cpus.size()});
  }
  return parts;
}

// Names each fault once. A node is slow because of a cluster if some of its clusters are slow and
// others are not. Otherwise a slow node explains its slow clusters.
void keep_causes(std::vector<SlowPart>& nodes, std::vector<SlowPart>& clusters,
                 std::span<const Cpu> cpus) {
  const std::set<unsigned> slow_clusters = ids_of(clusters);
  std::erase_if(nodes, [&](const SlowPart& node) {
    std::set<bool> states;
    for (const Cpu& cpu : cpus) {
      if (cpu.node == node.id) states.insert(slow_clusters.contains(cpu.cluster));
    }
    return states.size() == 2;
  });
  const std::set<unsigned> slow_nodes = ids_of(nodes);
  std::erase_if(clusters, [&](const SlowPart& cluster) {
    return std::ranges::any_of(cpus, [&](const Cpu& cpu) {
      return cpu.cluster == cluster.id && cpu.node && slow_nodes.contains(*cpu.node);
    });
  });
}

std::vector<Part> cores_in(const Figures* figures, const Topology& topology) {
  if (figures == nullptr || !figures->cores) return {};
  std::vector<Part> parts;
  for (const auto& [id, value] : figures->cores->rates) {
    const auto cpu = std::ranges::find(topology.cpus, id, &Cpu::id);
    if (cpu != topology.cpus.end()) parts.push_back({id, value, std::to_string(cpu->kind)});
  }
  return parts;
}

}  // namespace

void check_slow_parts(Findings& findings, const Report& report, const DeviceReport& cpu) {
  const Topology& topology = cpu.machine.topology;
  Bars bars = is_guest(cpu) ? guest_bars : Bars{};
  const double latency_bar = is_guest(cpu) ? 0.7 : bars.fault;
  if (!is_bare_metal(cpu)) bars.fault = guest_bars.fault;
  std::vector<SlowPart> nodes =
      slow_among(nodes_in(trusted_figures(report, Subject::node_rates), topology, true), "B/s",
                 "node", bars.named);
  // The dies of one package can differ by a tenth in latency, so that needs a wider gap.
  std::ranges::move(
      slow_among(nodes_in(trusted_figures(report, Subject::node_latencies), topology, false), "s",
                 "node", latency_bar),
      std::back_inserter(nodes));
  std::vector<SlowPart> clusters =
      slow_among(clusters_in(trusted_figures(report, Subject::cluster_rates), topology), "B/s",
                 "cluster", bars.named);
  keep_causes(nodes, clusters, topology.cpus);
  name_slow(
      findings,
      {.id = "slow-numa-node",
       .advice = "Check that node's modules: one may be missing, disabled, slower or too hot.",
       .reach = Reach::memory},
      "NUMA node", nodes, bars);
  name_slow(findings,
            {.id = "slow-cluster",
             .advice = "Measure again. If it stays slow, check the cooling and reseat the CPU.",
             .reach = Reach::memory},
            "Cluster", clusters, bars);
  // A guest's vCPU has half its speed whenever the host runs another on the same core.
  if (!is_bare_metal(cpu)) return;
  // Under a power limit, healthy packages settle at clocks a tenth apart.
  constexpr Bars core_bars{0.82, 0.7};
  name_slow(findings,
            {.id = "slow-core",
             .advice = "Check that CPU's cooling, its cpufreq limit and the interrupts on it."},
            "CPU",
            slow_among(cores_in(trusted_figures(report, Subject::core_rates), topology), "FLOP/s",
                       "CPU", core_bars.named),
            core_bars);
}

}  // namespace cubeprobe::health
