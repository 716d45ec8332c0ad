// The limits beyond which a node's value is slow, from its twins, a baseline and a floor.
#pragma once

#include <span>

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/analysis/fleet/twins.hpp"
#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::fleet {

// The chance of calling any healthy node of a fleet slower than its twins, for log-normal values.
inline constexpr double fleet_false_alarm_chance = 0.01;

// The numbers of statistical tests in a fleet, among which the false-alarm chance is divided.
struct Tests {
  std::size_t of_nodes = 1;
  std::size_t of_groups = 1;
};

// Fills in all but `values`. `twins` and `baseline` are trusted values, and may be empty.
Distribution limits_of(const Quantity& result, std::span<const double> twins,
                       std::span<const double> baseline, const gate::Rules& rules, Tests tests);

}  // namespace cubeprobe::fleet
