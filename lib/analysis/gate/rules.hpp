// The user's rules for the gate: thresholds, floors and the verdicts to allow.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "lib/analysis/gate/verdict.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::gate {

// Thresholds and floors are keyed by an id, or by a shell pattern such as "cpu/launch/*". The id
// itself wins, and then the longest pattern.
struct Rules {
  std::map<std::string, double> thresholds{{"*", 0.05}};
  std::map<std::string, Rate> floors;  // For a time, the longest that is allowed.
  std::optional<double> must_detect;
  double assumed_noise = 0.05;  // Used if there are too few runs to measure the noise.
  std::set<Verdict> allowed;
  bool learns = false;  // What the baseline lacks is recorded, and is no failure.

  [[nodiscard]] double threshold_of(const ResultId& id) const;
  // Ignores floors whose unit differs from the result's.
  [[nodiscard]] std::optional<double> floor_of(const Quantity& result) const;
  [[nodiscard]] Rules without_floors() const {
    Rules rest = *this;
    rest.floors.clear();
    return rest;
  }
  // Whether a test that detects no smaller change than this falls short of `must_detect`.
  [[nodiscard]] bool is_too_coarse(const ResultId& id, double detectable) const;
};

// The patterns of the floors that match no result with figures.
std::vector<std::string> idle_floors(const Rules& rules, const Run& run);

using ResultUnits = std::map<ResultId, std::string>;

// A mistyped id would silently switch its rule off. So this throws UsageError for a floor that
// applies to no result, and gives a warning for each such threshold.

std::vector<std::string> check_patterns(const Rules& rules, const ResultUnits& units,
                                        std::string_view owner);

}  // namespace cubeprobe::gate
