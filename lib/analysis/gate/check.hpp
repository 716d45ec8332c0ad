// Measures and judges until the verdict is final, or the repeats or the time run out.
#pragma once

#include <functional>

#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

struct RepeatLimits {
  std::size_t repeats = 0;
  // A repeat that would overrun the budget is skipped, unless it is to confirm a first regression.
  std::optional<Seconds> budget;

  // One run's share of the budget, which leaves room for a confirming run.
  [[nodiscard]] std::optional<Seconds> measuring_limit() const;
};

struct Checked {
  std::vector<Report> runs;
  Comparison comparison;
};

// `elapsed` gives the time since the check began.
Checked check_until_sure(std::span<const Report> baseline, const Rules& rules, RepeatLimits limits,
                         const std::function<Report()>& run,
                         const std::function<Seconds()>& elapsed);

}  // namespace cubeprobe::gate
