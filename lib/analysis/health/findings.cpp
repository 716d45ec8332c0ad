#include "lib/analysis/health/findings.hpp"

#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::health {
namespace {

void check_wrong_results(Findings& findings, const Report& report) {
  std::vector<Result> wrong;
  std::ranges::copy_if(report.results, std::back_inserter(wrong),
                       [](const Result& each) { return each.has_cause(Cause::wrong_result); });
  if (wrong.empty()) return;
  findings.push_back(
      {"wrong-result", Severity::fault,
       fmt::format("{} had a wrong result or lost data.", counted(wrong.size(), "measurement")),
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
    check_memory_speed(findings, *cpu);
    check_results(findings, report, *cpu);
    check_settings(findings, *cpu);
    if (cpu->platform) check_events_and_links(findings, *cpu->platform);
    check_shared_caches(findings, report, *cpu);
  }
  check_gpus(findings, report);
  std::ranges::stable_sort(findings, std::greater{}, &Finding::severity);
  return findings;
}

std::optional<Finding> decisive_fault(std::span<const Finding> findings, bool of_soak) {
  const auto found = std::ranges::find_if(findings, [&](const Finding& each) {
    return (of_soak && each.severity == Severity::fault) || each.id == "wrong-result" ||
           each.id == "uncorrected-memory-errors" || each.id == "gpu-uncorrected-errors" ||
           each.id == "gpu-remap-failed";
  });
  return found == findings.end() ? std::nullopt : std::optional(*found);
}

bool has_fault(std::span<const Finding> findings) {
  return std::ranges::count(findings, Severity::fault, &Finding::severity) > 0;
}

std::string counts_of(std::span<const Finding> findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::fault, Severity::warning, Severity::note}) {
    if (const auto count = std::ranges::count(findings, severity, &Finding::severity); count > 0)
      parts.push_back(counted(static_cast<std::uint64_t>(count), name_of(severity)));
  }
  return joined(parts);
}

std::string findings_summary(std::span<const Finding> findings, Doubts doubts, bool names_doubts) {
  if (has_fault(findings)) return fmt::format("Not healthy: {}.", counts_of(findings));
  const std::string cause = names_doubts ? ", since " + doubts_phrase(doubts) : "";
  return fmt::format("No fault found{}{}{}.",
                     doubts.empty() ? "" : ", but one could be hidden" + cause,
                     findings.empty() ? "" : "; ", counts_of(findings));
}

bool could_slow(const Finding& finding, const ResultId& id, bool core_bound) {
  if (finding.severity == Severity::note) return false;
  if (!id.is_of_cpu() && !id.is_users()) return finding.reach == Reach::gpus;
  return finding.reach == Reach::everything || (finding.reach == Reach::memory && !core_bound);
}

ExitCode outcome_of(const Report& report) {
  if (has_fault(findings_of(report))) return ExitCode::hardware_fault;
  if (const ExitCode code = exit_code_of(report); code != ExitCode::ok) return code;
  const auto is_withheld = [](const Result& result) {
    return result.has_cause(Cause::withheld) && result.description.kind != ResultKind::sensor;
  };
  const bool is_proof =
      doubts_in(report).empty() && std::ranges::none_of(report.results, is_withheld);
  return is_proof ? ExitCode::ok : ExitCode::inconclusive;
}

}  // namespace cubeprobe::health
