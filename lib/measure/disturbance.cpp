#include "lib/measure/disturbance.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace cubeprobe {

Disturbance judge_disturbance(const Activity& during, double cpu_share, const Topology& topology) {
  // Interrupts and workers that finish a moment early take a few percent on a quiet machine.
  constexpr double least_cpu_share = 0.85;
  constexpr double most_stolen = 0.1;
  // The kernel counts in ticks of 10 ms, so a few of them mean nothing.
  constexpr Seconds slack = std::chrono::milliseconds(40);
  // In CPUs. Daemons alone keep a little of a large machine busy.
  const double most_others = std::max(0.4, 0.01 * static_cast<double>(topology.installed_cpus));
  const Seconds usable_time = during.wall * static_cast<double>(topology.cpus.size());

  Disturbance found{.throttled = during.throttled_periods > 0};
  if (found.throttled) {
    found.warnings.emplace_back(
        "The CPU quota throttled the workers, so this is the quota's figure, not the hardware's.");
  }
  std::string cause;
  if (during.others > during.wall * most_others + slack) {
    cause = "other processes were using its CPUs";
  } else if (during.stolen > usable_time * most_stolen + slack) {
    cause = "the hypervisor gave its CPUs to other guests";
  } else if (cpu_share < least_cpu_share && !found.throttled) {
    cause = "the workers were kept off their CPUs";
  }
  found.busy = !cause.empty();
  if (found.busy) {
    found.warnings.push_back(
        fmt::format("The machine was busy: {}. The hardware may do better.", cause));
  }
  return found;
}

}  // namespace cubeprobe
