// The gate's verdicts on made-up runs, in the words that its users get.
#pragma once

#include "lib/analysis/gate/baseline.hpp"
#include "lib/analysis/gate/check.hpp"
#include "lib/io/words/verdict.hpp"

namespace cubeprobe::gate {

inline words::Comparison worded(std::span<const Report> baseline, std::span<const Report> runs,
                                const Rules& rules, std::size_t runs_left = 0) {
  return words::of(judge(baseline, runs, rules, {.runs_left = runs_left}));
}

inline std::vector<Sensitivity> sensitivities(std::span<const Report> baseline, std::size_t runs) {
  return summary_of(baseline, baseline.front(), {}, runs).results;
}

// A machine like that of `example`, whose runs come from `run` and take a second each.
template <typename Measure>
Bench bench_of(const Report& example, std::size_t& taken, Measure run) {
  return {[example](const Report*) { return example; },
          [&taken, run](const Report*, std::optional<Seconds> limit, std::size_t) {
            ++taken;
            return run(limit);
          },
          [&taken] { return Seconds(taken); }};
}

}  // namespace cubeprobe::gate
