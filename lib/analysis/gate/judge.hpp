// The gate's rule, as a pure function of a baseline, some runs of one machine and the user's rules.
#pragma once

#include <span>

#include "lib/analysis/gate/judgement.hpp"
#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

struct JudgeOptions {
  std::size_t runs_left = 0;  // A result is `open` if this many more runs could change its verdict.
  // The runs are about to join the baseline, which would take in their trusted values. So those are
  // judged even if most runs had a doubt.
  bool joins_baseline = false;
  bool machine_only = false;  // The candidate has not been measured yet.
};

// Judges the machine, and then each result. With no baseline, only floors judge. There must be a
// candidate.
Judgement judge(std::span<const Report> baseline, std::span<const Report> candidates,
                const Rules& rules, JudgeOptions options = {});

}  // namespace cubeprobe::gate
