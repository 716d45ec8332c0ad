// Judges one result by its values alone: one from each run.
#pragma once

#include <span>

#include "lib/analysis/gate/rules.hpp"

namespace cubeprobe::gate {

// The settings shared by the statistical tests of all results in a comparison.
struct TestSetup {
  const Rules& rules;
  std::size_t results = 1;              // The false-alarm chance is divided among these.
  std::size_t runs_left = 0;            // How many more runs the candidate may get.
  std::optional<double> typical_noise;  // Across the baseline's results, if it has several.
};

// One result's value in each run, and how many sittings those runs came in.
struct RunValues {
  std::vector<double> values;
  std::size_t sittings = values.size();
};

// `result` gives the id, the unit and the direction. Each side needs a value.
ResultVerdict judge_values(const Result& result, const RunValues& baseline, const RunValues& now,
                           const TestSetup& setup);

// The reason, if the mean of the values is worse than the result's floor.
std::optional<std::string> beyond_floor(const Result& result, std::span<const double> values,
                                        const Rules& rules);

// How small a change in one result a baseline can detect.
struct Sensitivity {
  std::string id;
  std::string unit;
  std::size_t runs = 0;
  double mean = 0;
  double noise = 0;
  bool noise_assumed = false;
  double detectable = 0;  // The least drop that `setup.runs_left` runs would detect.
  double low = 0;         // A single run between `low` and `high` is neither regression nor gain.
  double high = 0;
  std::size_t sittings = 0;
  std::size_t outliers = 0;  // Those of the runs that the mean and the noise leave out.
};

Sensitivity sensitivity_of(const Result& result, const RunValues& baseline, const TestSetup& setup);

}  // namespace cubeprobe::gate
