// The finding that a guest's vCPUs don't share the cache that they claim to.
#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/report/cpu_family.hpp"

namespace cubeprobe::health {
namespace {

struct PairTime {
  double seconds = 0;
  CpuId one = 0;
  CpuId other = 0;
};

// The pairs of different cores that report one last-level cache, the quickest first.
std::vector<PairTime> pairs_within_clusters(const Matrix& matrix, std::span<const Cpu> cpus) {
  std::map<CpuId, const Cpu*> by_id;
  for (const Cpu& cpu : cpus) {
    if (!cpu.caches.empty() && cpu.caches.back().shared) by_id[cpu.id] = &cpu;
  }
  std::vector<PairTime> pairs;
  for (std::size_t row = 0; row < matrix.values.size(); ++row) {
    for (std::size_t column = 0; column < std::min(row, matrix.values[row].size()); ++column) {
      const Cpu* const one = by_id[matrix.columns.ids[column]];
      const Cpu* const other = by_id[matrix.rows.ids[row]];
      const std::optional<double>& cell = matrix.values[row][column];
      if (cell && one != nullptr && other != nullptr && one->cluster == other->cluster &&
          one->core != other->core) {
        pairs.push_back({*cell, one->id, other->id});
      }
    }
  }
  std::ranges::sort(pairs, {}, &PairTime::seconds);
  return pairs;
}

// The first of the pairs that are too slow to share a cache, or the end.
std::size_t first_apart(std::span<const PairTime> pairs, std::size_t cpus, bool small_clusters) {
  // Within one of AMD's clusters a line takes about 25 ns, and between two about 100. Across a
  // large mesh the times spread widely, but with no gap.
  constexpr double beyond_a_small_cluster = 80e-9;
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    if (small_clusters && pairs[at].seconds > beyond_a_small_cluster) return at;
    // SMT siblings that the guest doesn't know of also make a gap, but each CPU has only one.
    if (2 * at > cpus && pairs[at].seconds > 2 * pairs[at - 1].seconds) return at;
  }
  return pairs.size();
}

}  // namespace

void check_shared_caches(Findings& findings, const Report& report, const DeviceReport& cpu) {
  const Figures* const figures = trusted_figures(report, Subject::core_pairs);
  if (!is_guest(cpu) || figures == nullptr || !figures->charts.matrix) return;
  const Matrix& matrix = *figures->charts.matrix;
  const std::vector<PairTime> pairs = pairs_within_clusters(matrix, cpu.machine.topology.cpus);
  const std::size_t first =
      first_apart(pairs, matrix.rows.ids.size(), family_of(cpu).cluster_rate > 0);
  if (first == pairs.size()) return;
  const PairTime& typical = pairs[(first + pairs.size()) / 2];
  findings.push_back(
      {"cache-not-shared", Severity::note, "Some vCPUs don't share the cache that they claim to.",
       fmt::format("A line takes {} from CPU {} to {}, against {} within a cache. {} of {} pairs "
                   "are like that.",
                   format_rate(typical.seconds, "s"), typical.one, typical.other,
                   first > 0 ? format_rate(pairs[first / 2].seconds, "s") : "about 25 ns",
                   pairs.size() - first, pairs.size()),
       "Threads that share data or locks are several times slower than the topology suggests.",
       "Pin the vCPUs on the host, or choose an instance that fills whole clusters."});
}

}  // namespace cubeprobe::health
