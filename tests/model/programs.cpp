#include "model/programs.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace cubeprobe::probes {
namespace {

double drawn(std::mt19937& random, double least, double most) {
  return least * std::pow(most / least, std::uniform_real_distribution<>()(random));
}

template <typename Key>
double count_of(std::span<const Cpu> cpus, Key Cpu::* part) {
  std::set<Key> parts;
  for (const Cpu& cpu : cpus) parts.insert(cpu.*part);
  return static_cast<double>(parts.size());
}

}  // namespace

ModelledProgram::ModelledProgram(ProgramKind kind, const TrueHardware& hardware,
                                 std::mt19937& random)
    : kind_(kind),
      hardware_(hardware),
      barrier_cost_(drawn(random, 0.05, 1) /
                    static_cast<double>(hardware.reported.topology.cpus.size())),
      serial_share_(drawn(random, 0.0005, 0.02)),
      best_threads_(drawn(random, 2, 40)),
      sibling_rate_(drawn(random, 0.6, 0.95)),
      huge_page_gain_(kind != ProgramKind::flat && random() % 2 == 0 ? drawn(random, 0.01, 0.2)
                                                                     : 0),
      migration_cost_(drawn(random, 0.001, 0.05)) {
  // Curves that were measured know nothing of remote pages.
  if (kind == ProgramKind::hurt_by_remote_pages) hardware_.measured_node_rates.clear();
  for (Cpu cpu : hardware.reported.topology.cpus) {
    // The models don't use these lists, and copying them takes most of a test's time.
    cpu.caches.clear();
    cpu.siblings.clear();
    cpus_by_id_[cpu.id] = cpu;
  }
}

double ModelledProgram::memory_rate(std::span<const Cpu> cpus, const Advice& advice,
                                    std::optional<NodeId> home) const {
  static const Access& access = access_named("triad");
  static const std::vector<LoopVariant> loops = searched_loops(access, {});
  std::vector<WorkerData> workers;
  for (const Cpu& cpu : cpus) workers.push_back({cpu, home ? home : cpu.node, gib});
  if (!advice.interleave.empty()) {
    for (WorkerData& worker : workers) worker.node = worker.cpu.node;
  }
  const std::vector<double> rates =
      true_rates(hardware_, access, loops.at(plain_variant_among(loops).value_or(0)), workers);
  // Interleaved pages load all the nodes alike, but most of them are remote.
  return std::reduce(rates.begin(), rates.end()) * (advice.interleave.empty() ? 1 : 0.75);
}

double ModelledProgram::rate_of_kind(std::span<const Cpu> cpus, const Advice& advice) const {
  const auto threads = static_cast<double>(cpus.size());
  const double cores = count_of(cpus, &Cpu::core);
  const auto by_amdahl = [&](double parallel) { return 1 / (serial_share_ + 1 / parallel); };
  switch (kind_) {
    case ProgramKind::memory_bound:
      return memory_rate(cpus, advice, {}) / (1 + barrier_cost_ * threads);
    case ProgramKind::hurt_by_remote_pages:
      return memory_rate(cpus, advice, cpus.front().node) / (1 + barrier_cost_ * threads);
    case ProgramKind::hurt_by_smt:
      return by_amdahl(cores - (threads - cores) * (1 - sibling_rate_));
    case ProgramKind::lock_bound: {
      // The universal scalability law. The lock's line costs more the further it travels.
      const double reach =
          (count_of(cpus, &Cpu::cluster) > 1 ? 2 : 1) * (count_of(cpus, &Cpu::package) > 1 ? 2 : 1);
      return by_amdahl(cores + 0.3 * (threads - cores)) /
             (1 + reach * threads * (threads - 1) / (best_threads_ * best_threads_));
    }
    case ProgramKind::flat:
      break;
  }
  return 1;
}

double ModelledProgram::speed(const Advice& advice) const {
  if (kind_ == ProgramKind::flat) return 1;
  // Given more CPUs than threads, the kernel spreads the threads, and moves them now and then.
  std::vector<Cpu> cpus;
  for (const CpuId id : std::span(advice.cpus).first(advice.workers))
    cpus.push_back(cpus_by_id_.at(id));
  return rate_of_kind(cpus, advice) * (advice.huge_pages ? 1 + huge_page_gain_ : 1) /
         (advice.cpus.size() > advice.workers ? 1 + migration_cost_ : 1);
}

}  // namespace cubeprobe::probes
