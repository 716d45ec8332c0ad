#include "lib/io/views/layout/export_input.hpp"

#include <map>

#include <fmt/format.h>

#include "lib/analysis/health/findings.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::views {

std::string SeenFault::sentence() const {
  return fmt::format("{} had a fault at {}: {} {}", host, created_at, finding.message,
                     finding.evidence);
}

std::vector<SeenFault> faults_in(std::span<const Report> reports,
                                 const std::optional<words::Comparison>& comparison) {
  std::map<std::pair<std::string, std::string>, SeenFault> by_host_and_id;
  const auto add = [&](const SeenFault& seen) {
    if (seen.finding.severity != Severity::fault) return;
    SeenFault& known = by_host_and_id[{seen.host, seen.finding.id}];
    if (known.created_at <= seen.created_at) known = seen;
  };
  if (comparison && reports.empty()) {
    for (const Finding& finding : comparison->findings)
      add({finding, comparison->host, comparison->created_at});
  }
  for (const Report& report : reports) {
    for (const Finding& finding : health::findings_of(report))
      add({finding, report.host, report.created_at, &report});
  }
  std::vector<SeenFault> faults;
  for (auto& [key, fault] : by_host_and_id) faults.push_back(std::move(fault));
  return faults;
}

HealthSummary health_of(const Report& report, bool names_doubts) {
  const Doubts doubts = doubts_in(report);
  HealthSummary summary{.findings = health::findings_of(report),
                        .conclusive = health::outcome_of(report) == ExitCode::ok};
  summary.sentence = health::findings_summary(summary.findings, doubts, names_doubts);
  const DeviceReport* const cpu = find_device(report, "cpu");
  if (health::has_fault(summary.findings)) {
    summary.conclusive = true;
  } else if (cpu != nullptr && is_guest(*cpu) && summary.conclusive) {
    summary.sentence += " A guest can't see its host's memory or links.";
  }
  if (is_soak(report) && !summary.conclusive) summary.sentence += " The soak is inconclusive.";
  return summary;
}

std::string newest_only_note(std::size_t shown, std::size_t runs) {
  if (shown == runs) return {};
  if (shown == 1) return fmt::format("This shows only the newest of {} runs.", runs);
  return fmt::format("This shows only the newest run of each host: {} of {} runs.", shown, runs);
}

}  // namespace cubeprobe::views
