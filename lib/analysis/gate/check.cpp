#include "lib/analysis/gate/check.hpp"

#include <algorithm>

#include "lib/analysis/gate/judge.hpp"

namespace cubeprobe::gate {

std::optional<Seconds> RepeatLimits::measuring_limit() const {
  return budget ? std::optional(*budget / (repeats > 0 ? 2 : 1)) : std::nullopt;
}

Checked check_until_sure(std::span<const Report> baseline, const Rules& rules, RepeatLimits limits,
                         const std::function<Report()>& run,
                         const std::function<Seconds()>& elapsed) {
  std::vector<Report> runs;
  Seconds longest{};
  while (true) {
    const Seconds start = elapsed();
    runs.push_back(run());
    longest = std::max(longest, elapsed() - start);
    const std::size_t allowed = limits.repeats + 1 - runs.size();
    std::size_t left = allowed;
    while (left > 0 && limits.budget &&
           elapsed() + longest * static_cast<double>(left) > *limits.budget) {
      --left;
    }
    Comparison comparison = judge(baseline, runs, rules, left);
    const bool certain = comparison.machine_verdict() != Verdict::pass ||
                         std::ranges::any_of(comparison.results, [](const ResultVerdict& judged) {
                           return judged.verdict == Verdict::regression && !judged.open;
                         });
    const bool open = std::ranges::any_of(comparison.results, &ResultVerdict::open);
    const bool unconfirmed = runs.size() == 1 && comparison.verdict() == Verdict::regression;
    if (!certain && open && (unconfirmed ? allowed : left) > 0) continue;
    if (!certain && open && allowed > 0) {
      comparison.notes.emplace_back("The budget left no time for another run; --budget sets it.");
    }
    return {std::move(runs), std::move(comparison)};
  }
}

}  // namespace cubeprobe::gate
