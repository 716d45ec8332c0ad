// Which reports of a baseline a candidate is judged against.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/report/report.hpp"

namespace cubeprobe::gate {

using Reports = std::vector<const Report*>;

inline Reports addresses_of(std::span<const Report> reports) {
  Reports addresses;
  for (const Report& report : reports) addresses.push_back(&report);
  return addresses;
}

// An option's value in a report's config, or "the default".
std::string option_text(const EffectiveConfig& config, const std::string& key);
// The device's name, plus a CPU's family, model and stepping.
std::string model_of(const DeviceReport& device);
// The workload as flags, plus the memory policy. Reports with equal workloads get equal text.
std::string workload_of(const Report& report);

// A sentence for each difference in the method version, or in the model of a device that both have.
std::vector<std::string> machine_mismatches(const Report& baseline, const Report& candidate);
// Adds differences in workload and memory policy. The budget, devices and CPUs don't count.
std::vector<std::string> mismatches(const Report& baseline, const Report& candidate);

// The baseline reports that have no mismatch and are nearest to the candidate in hardware.
Reports matching_reports(std::span<const Report> baseline, const Report& candidate);

// Among the reports of the candidate's model and method, the newest with the most common workload.
// Reports with the candidate's memory policy are preferred. Null if there is none.
const Report* usual_of_model(std::span<const Report> reports, const Report& candidate);

using ResultVersions = std::map<std::string, unsigned>;

ResultVersions latest_versions(const Reports& reports);
// Whether every result of the report that `versions` lists has the listed version.
bool has_versions(const Report& report, const ResultVersions& versions);

// The report whose configurations the others agree with most, preferring the latest result
// versions. A tie goes to the newest. `reports` must not be empty.
const Report& typical_report(const Reports& reports);

}  // namespace cubeprobe::gate
