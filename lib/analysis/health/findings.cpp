#include "lib/analysis/health/findings.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::health {
namespace {

void check_wrong_results(Findings& findings, const Report& report) {
  std::vector<Result> wrong;
  std::ranges::copy_if(report.results, std::back_inserter(wrong),
                       [](const Result& each) { return each.failure == Failure::wrong_result; });
  if (wrong.empty()) return;
  findings.push_back({"wrong-result", Severity::fault,
                      fmt::format("{} computed a wrong answer.", counted(wrong.size(), "kernel")),
                      grouped_failures(wrong).front(), "Programs may get wrong results too.",
                      "Take the machine out of service, and test its memory and CPUs."});
}

}  // namespace

Findings findings_of(const Report& report) {
  Findings findings;
  check_wrong_results(findings, report);
  if (const DeviceReport* const cpu = find_device(report, "cpu")) {
    check_decline(findings, report, *cpu);
    check_slow_parts(findings, report, *cpu);
    check_memory_population(findings, *cpu);
    check_results(findings, report, *cpu);
    check_settings(findings, *cpu);
    if (cpu->platform) check_events_and_links(findings, *cpu->platform);
    check_shared_caches(findings, report, *cpu);
  }
  check_gpus(findings, report);
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

std::optional<Finding> counted_fault(std::span<const Finding> findings) {
  const auto found = std::ranges::find_if(findings, [](const Finding& each) {
    return each.id == "uncorrected-memory-errors" || each.id == "gpu-uncorrected-errors";
  });
  return found == findings.end() ? std::nullopt : std::optional(*found);
}

bool has_fault(std::span<const Finding> findings) {
  return std::ranges::count(findings, Severity::fault, &Finding::severity) > 0;
}

std::string findings_summary(std::span<const Finding> findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::fault, Severity::warning, Severity::note}) {
    if (const auto count = std::ranges::count(findings, severity, &Finding::severity); count > 0)
      parts.push_back(counted(static_cast<std::uint64_t>(count), name_of(severity)));
  }
  if (has_fault(findings)) return fmt::format("Not healthy: {}.", joined(parts));
  return parts.empty() ? "No fault found." : fmt::format("No fault found; {}.", joined(parts));
}

bool could_slow(const Finding& finding, const std::string& result_id, bool core_bound) {
  if (finding.severity == Severity::note) return false;
  if (device_of(result_id) != "cpu") return finding.reach == Reach::gpus;
  return finding.reach == Reach::everything || (finding.reach == Reach::memory && !core_bound);
}

std::optional<Finding> failed_soak(const Report& report) {
  if (!is_soak(report)) return std::nullopt;
  const Findings findings = findings_of(report);
  return has_fault(findings) ? std::optional(findings.front()) : std::nullopt;
}

void FindingCounts::add(std::span<const Finding> of_one_report) {
  ++reports_;
  for (const Finding& finding : of_one_report) ++by_message_[finding.message];
}

bool FindingCounts::most_have(const Finding& finding) const {
  return by_message_.contains(finding.message) && 2 * by_message_.at(finding.message) > reports_;
}

}  // namespace cubeprobe::health
