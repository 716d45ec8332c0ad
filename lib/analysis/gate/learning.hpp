// Which runs may join a baseline. A baseline that took in slower and slower runs would follow a
// decline, and never call it a regression.
#pragma once

#include "lib/analysis/gate/judgement.hpp"
#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

// A result's first runs are its anchor: they are never dropped, and later runs are held to them.
inline constexpr std::size_t anchor_runs = 10;
// `check --learn` starts a model with this many runs, which promise only a coarse gate. Each later
// job adds a run of another runner.
inline constexpr std::size_t first_learned_runs = 3;
// `check --learn` keeps this many runs of each model, and the anchors of results that came later.
inline constexpr std::size_t most_learned_runs = 40;

// The verdict that forbids adding `runs`: a regression against the baseline or against its anchor.
std::optional<Judgement> objection_to(std::span<const Report> baseline,
                                      std::span<const Report> runs, const Rules& rules);

// What `check --learn` does with a run that has passed.
struct Lesson {
  std::optional<Drift> drift;         // If set, the run must not be added.
  const Report* forgotten = nullptr;  // The baseline's report that makes room for it, if any.
  std::size_t runs = 0;               // How many the model then has.
};

Lesson lesson_from(std::span<const Report> baseline, const Report& run, const Rules& rules);

}  // namespace cubeprobe::gate
