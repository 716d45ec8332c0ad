// The gate's rule, as a pure function of a baseline, some runs of one machine and the user's rules.
#pragma once

#include <span>

#include "lib/analysis/gate/judgement.hpp"
#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

struct JudgeOptions {
  std::size_t runs_left = 0;  // A result is `open` if this many more runs could change its verdict.
  // A check wants most of a result's runs to be trusted. A baseline would take in every trusted
  // value, so before runs join one, those values are judged however few they are.
  bool judges_any_trusted_value = false;
  bool machine_only = false;  // The candidate has not been measured yet.
};

// Judges the machine, and then each result. With no baseline, only floors judge. There must be a
// candidate.
Judgement judge(std::span<const Report> baseline, std::span<const Report> candidates,
                const Rules& rules, JudgeOptions options = {});

}  // namespace cubeprobe::gate
