// The gate's rule. It judges in this order: not comparable, lost hardware, busy, statistics.
#pragma once

#include <span>

#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

// Checks comparability and lost hardware, which need no measurement. With no baseline, only
// floors judge. There must be a candidate.
Comparison judge_machine(std::span<const Report> baseline, std::span<const Report> candidates,
                         const Rules& rules);
// Runs all four steps. A result is `open` if `runs_left` more runs could change its verdict.
Comparison judge(std::span<const Report> baseline, std::span<const Report> runs, const Rules& rules,
                 std::size_t runs_left = 0);

}  // namespace cubeprobe::gate
