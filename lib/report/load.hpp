// How much other work the machine did during a measurement, and whether that could affect it.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace cubeprobe {

// The way in which other work slowed a measurement.
enum class Interference {
  memory,      // Work anywhere on the machine competed for memory and the last-level cache.
  cores,       // Work ran on the workers' CPUs or on their SMT siblings.
  hypervisor,  // Other guests were given the workers' CPUs.
  preemption,  // The workers were kept off their CPUs.
};
inline constexpr std::array<std::string_view, 4> interference_names{"memory", "cores", "hypervisor",
                                                                    "preemption"};

inline std::string_view name_of(Interference interference) {
  return interference_names.at(static_cast<std::size_t>(interference));
}

struct Load {
  double other_cpus = 0;       // CPUs' worth of other processes, on the whole machine.
  double on_worker_cores = 0;  // The part of that on the workers' cores, also in CPUs.
  double stolen_share = 0;     // Share of the workers' CPU time that a hypervisor took.
  double preempted_share = 0;  // Share of the samples' time that workers spent off their CPUs.
  std::optional<Interference> through;  // Set only if the measurement counts as busy.
};

// How the warning of a result with Doubt::busy begins.
inline constexpr std::string_view busy_warning_start = "The machine was busy: ";

}  // namespace cubeprobe
