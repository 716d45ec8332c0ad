// What lies behind a regression: the user's code or the hardware, and which of the findings.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/analysis/gate/judgement.hpp"

namespace cubeprobe::gate {

// The logarithm of how many times longer the same work takes, or 0 if that is not known.
double slowdown_of(const ComparedValues& result);

// Nothing unless some result regressed and some of the user's own were judged.
std::optional<Blame> blame_for(std::span<const JudgedResult> results);

// The run's findings that could have slowed one of `slow_results`, or all but its notes if it has
// lost hardware or failed. One that most of `sound_runs` also have explains nothing.
std::vector<Finding> likely_causes(const Run& run, std::span<const Quantity> slow_results,
                                   bool is_broken, const Runs& sound_runs);

}  // namespace cubeprobe::gate
