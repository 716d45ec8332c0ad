// The gate's statistics: whether one result's values, one from each run, differ from the
// baseline's.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/analysis/gate/judgement.hpp"
#include "lib/analysis/gate/rules.hpp"
#include "lib/base/stats/noise.hpp"

namespace cubeprobe::gate {

// How much worse than all of a baseline's few runs another may be, and still count as one of them.
inline constexpr double widest_gap = 0.2;

// The settings shared by the statistical tests of all results in a comparison.
struct TestSetup {
  const Rules& rules;
  std::size_t results = 1;              // The false-alarm chance is divided among these.
  std::size_t runs_left = 0;            // How many more runs the candidate may get.
  std::optional<double> typical_noise;  // Across the baseline's results, if it has several.
  // Set in a guest: how far the host may have moved a result of the CPU, as a multiple of its
  // noise.
  std::optional<double> hosts_drift;
};

// `baseline` has a column for each result.
TestSetup test_setup(std::span<const Column> baseline, const Run& candidate, const Rules& rules,
                     std::size_t runs_left);

// One result's value in each run, and how many sittings those runs came in.
struct RunValues {
  std::vector<double> values;
  std::size_t sittings = values.size();
  std::optional<stats::Runs> elsewhere;  // A guest's runs in another placement, to show the noise.
};

RunValues trusted_runs(const Column& column);

// Judges by the floor, and then by the baseline unless it is empty. `now` needs a value.
JudgedResult judge_values(const Quantity& result, const RunValues& baseline, const RunValues& now,
                          const TestSetup& setup);

// How small a change in one result a baseline can detect.
struct Sensitivity : Quantity {
  std::size_t runs = 0;
  double mean = 0;
  double noise = 0;
  bool noise_assumed = false;
  double detectable = 0;  // The least drop that `setup.runs_left` runs would detect.
  double low = 0;         // A single run between `low` and `high` is neither regression nor gain.
  double high = 0;
  std::size_t outliers = 0;  // Those of the runs that the mean and the noise leave out.
  bool too_noisy = false;    // For --must-detect.
};

Sensitivity sensitivity_of(const Quantity& result, const RunValues& baseline,
                           const TestSetup& setup);

}  // namespace cubeprobe::gate
