// Reports indexed by result: for each result id, its outcome in every run.
#pragma once

#include "lib/analysis/gate/change.hpp"
#include "lib/analysis/gate/matching.hpp"

namespace cubeprobe::gate {

struct Observation {
  const Report* report;
  const Result* result;
};

class History {
 public:
  // Keeps one version of each result: the one in `wanted`, or else the latest.
  explicit History(const Reports& reports, ResultVersions wanted = {});

  // In order of first appearance.
  [[nodiscard]] const std::vector<std::string>& ids() const { return ids_; }
  // One observation from each report that has the result, in the reports' order.
  [[nodiscard]] std::span<const Observation> of(const std::string& id) const;
  // The observations of the result that have figures.
  [[nodiscard]] std::vector<Observation> measured(const std::string& id) const;
  // How many reports were left out for having the result in another version.
  [[nodiscard]] std::size_t other_versions(const std::string& id) const;
  // The setup for testing a candidate against this history as the baseline.
  [[nodiscard]] TestSetup setup(const Rules& rules, std::size_t runs_left) const;

 private:
  std::vector<std::string> ids_;
  std::map<std::string, std::vector<Observation>> observations_;
  std::map<std::string, std::size_t> other_versions_;
};

// The values measured while the machine was not busy and pages were on the right NUMA nodes.
RunValues quiet_values(std::span<const Observation> observations);
// The values of all the observations that have figures.
RunValues all_values(std::span<const Observation> observations);
bool is_quiet(const Observation& run);

// Whether other work disturbed the result in a way that could also disturb a core-bound result.
bool was_busy_on_its_cores(const Result& result);

// The sensitivity of each result that has a quiet run, for a candidate of `runs` runs.
std::vector<Sensitivity> sensitivities(const Reports& baseline, const Rules& rules,
                                       std::size_t runs, const ResultVersions& versions = {});

}  // namespace cubeprobe::gate
