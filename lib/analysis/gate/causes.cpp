#include "lib/analysis/gate/causes.hpp"

#include "lib/analysis/health/findings.hpp"

namespace cubeprobe::gate {

std::vector<Finding> likely_causes(const Comparison& comparison, const Reports& baseline,
                                   const Report& candidate) {
  health::Findings causes = health::findings_of(candidate);
  if (comparison.verdict() != Verdict::regression && !health::counted_fault(causes)) return {};
  std::set<std::string> regressed;
  for (const ResultVerdict& judged : comparison.results) {
    if (judged.verdict == Verdict::regression) regressed.insert(judged.id);
  }
  health::FindingCounts usual;
  for (const Report* const report : baseline) usual.add(health::findings_of(*report));
  std::erase_if(causes, [&](const Finding& finding) {
    if (health::counted_fault({&finding, 1})) return false;
    const auto is_slowed = [&](const Result& result) {
      return regressed.contains(result.id) &&
             health::could_slow(finding, result.id, result.core_bound);
    };
    const bool goes_with_loss =
        !comparison.lost_hardware.empty() && finding.severity != Severity::note;
    return usual.most_have(finding) ||
           (!goes_with_loss && std::ranges::none_of(candidate.results, is_slowed));
  });
  return causes;
}

}  // namespace cubeprobe::gate
