// Modelled programs, for `tune` to find the best way to start on a modelled machine.
#pragma once

#include <random>

#include "lib/report/advice.hpp"
#include "model/hardware.hpp"

namespace cubeprobe::probes {

enum class ProgramKind { memory_bound, lock_bound, hurt_by_smt, hurt_by_remote_pages, flat };
inline constexpr std::array<std::string_view, 5> program_kind_names{
    "memory-bound", "lock-bound", "hurt by SMT", "hurt by remote pages", "flat"};

class ModelledProgram {
 public:
  // The strength of each effect is drawn at random.
  ModelledProgram(ProgramKind kind, const TrueHardware& hardware, std::mt19937& random);

  // Without noise, in no particular unit.
  [[nodiscard]] double speed(const Advice& advice) const;
  [[nodiscard]] bool gets_huge_pages() const { return huge_page_gain_ > 0; }

 private:
  // `home` is the node that has all the data. By default, each thread's own node has its part.
  [[nodiscard]] double memory_rate(std::span<const Cpu> cpus, const Advice& advice,
                                   std::optional<NodeId> home) const;
  [[nodiscard]] double rate_of_kind(std::span<const Cpu> cpus, const Advice& advice) const;

  ProgramKind kind_;
  TrueHardware hardware_;
  std::map<CpuId, Cpu> cpus_by_id_;
  double barrier_cost_;    // The share of the time that each further thread adds.
  double serial_share_;    // Amdahl's.
  double best_threads_;    // Where a lock's contention outgrows the gain, within one cluster.
  double sibling_rate_;    // Of a core with two threads, against one.
  double huge_page_gain_;  // 0 for a program that asks for them itself.
  double migration_cost_;  // Of having more CPUs than threads.
};

}  // namespace cubeprobe::probes
