#include "lib/measure/disturbance.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cubeprobe {
namespace {

Load load_during(const Activity& during, double cpu_share, std::size_t workers) {
  Load load{.preempted_share = std::max(0.0, 1 - cpu_share)};
  if (during.wall <= Seconds::zero()) return load;
  load.other_cpus = std::max(0.0, during.others / during.wall);
  // Each CPU's counters are rounded, so the total of all CPUs is the more exact.
  load.on_worker_cores = std::clamp(during.on_worker_cores / during.wall, 0.0, load.other_cpus);
  load.stolen_share = std::max(0.0, during.stolen / during.wall / static_cast<double>(workers));
  return load;
}

std::optional<Interference> interference(const Load& load, Seconds wall, const Exposure& exposure,
                                         bool throttled) {
  // Interrupts and workers that finish a moment early take a few percent on a quiet machine.
  constexpr double most_preempted = 0.15;
  constexpr double most_stolen = 0.1;
  // The kernel counts in ticks of 10 ms, so a few of them mean nothing.
  constexpr Seconds slack = std::chrono::milliseconds(40);
  const auto exceeds = [&](double cpus, double most) { return wall * (cpus - most) > slack; };
  // A threshold in CPUs. It grows with the machine, since daemons keep a part of any machine busy.
  const auto share_of = [](double share, std::size_t cpus) {
    return std::max(0.4, share * static_cast<double>(cpus));
  };
  const auto workers = static_cast<double>(exposure.workers);

  if (exceeds(load.on_worker_cores, share_of(0.03, exposure.workers))) return Interference::cores;
  if (exceeds(load.stolen_share * workers, most_stolen * workers)) return Interference::hypervisor;
  if (load.preempted_share > most_preempted && !throttled) return Interference::preemption;
  if (!exposure.core_bound && exceeds(load.other_cpus, share_of(0.01, exposure.installed_cpus))) {
    return Interference::memory;
  }
  return std::nullopt;
}

std::string_view cause_of(Interference through) {
  constexpr std::array<std::string_view, interference_names.size()> causes{
      "other processes were running on cores that share its memory and caches",
      "other processes were using the workers' cores",
      "the hypervisor gave its CPUs to other guests", "the workers were kept off their CPUs"};
  return causes.at(static_cast<std::size_t>(through));
}

}  // namespace

Disturbance judge_disturbance(const Activity& during, double cpu_share, const Exposure& exposure) {
  Disturbance found{.load = load_during(during, cpu_share, exposure.workers)};
  const bool throttled = during.throttled_periods > 0;
  if (throttled) {
    found.doubts.add(Doubt::throttled);
    found.warnings.emplace_back(
        "The CPU quota throttled the workers, so this is the quota's figure, not the hardware's.");
  }
  found.load.through = interference(found.load, during.wall, exposure, throttled);
  if (const auto through = found.load.through) {
    found.doubts.add(Doubt::busy);
    found.warnings.push_back(
        fmt::format("{}{}. The hardware may do better.", busy_warning_start, cause_of(*through)));
  }
  return found;
}

}  // namespace cubeprobe
