// Says what is wrong with a machine. Findings depend only on the report, so a saved one has them
// too, and one with no results has those that need no measurement.
#pragma once

#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::health {

using Findings = std::vector<Finding>;

// The most severe come first.
Findings findings_of(const Report& report);

bool has_fault(std::span<const Finding> findings);
// The first fault that the hardware itself has counted. Unlike an inference from a rate, it fails a
// check and a fleet's node.
std::optional<Finding> counted_fault(std::span<const Finding> findings);
// "1 fault, 2 warnings.", or a sentence that says that nothing was found.
std::string findings_summary(std::span<const Finding> findings);

// Whether the finding is serious enough, and of a kind, to have slowed this result.
bool could_slow(const Finding& finding, const std::string& result_id, bool core_bound);
// The fault for which a soak's report fails, if it is one and has any.
std::optional<Finding> failed_soak(const Report& report);

// Counts the findings of several reports. One that they share can't explain a difference.
class FindingCounts {
 public:
  void add(std::span<const Finding> of_one_report);
  [[nodiscard]] bool most_have(const Finding& finding) const;

 private:
  std::size_t reports_ = 0;
  std::map<std::string, std::size_t> by_message_;
};

// The parts of `findings_of`. `cpu` is the report's CPU.
void check_memory_population(Findings& findings, const DeviceReport& cpu);
void check_settings(Findings& findings, const DeviceReport& cpu);
void check_events_and_links(Findings& findings, const Platform& platform);
void check_results(Findings& findings, const Report& report, const DeviceReport& cpu);
void check_slow_parts(Findings& findings, const Report& report, const DeviceReport& cpu);
void check_shared_caches(Findings& findings, const Report& report, const DeviceReport& cpu);
void check_gpus(Findings& findings, const Report& report);
void check_decline(Findings& findings, const Report& report, const DeviceReport& cpu);

}  // namespace cubeprobe::health
