#include "lib/analysis/gate/comparison.hpp"

#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::gate {

std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

ExitCode exit_code_of(const std::set<Verdict>& verdicts, const std::set<Verdict>& allowed) {
  constexpr std::array codes{ExitCode::ok, ExitCode::inconclusive, ExitCode::not_comparable,
                             ExitCode::hardware_fault};
  Verdict worst = Verdict::pass;
  for (const Verdict verdict : verdicts) {
    if (!allowed.contains(verdict)) worst = verdict;
  }
  return codes.at(static_cast<std::size_t>(worst));
}

Verdict Comparison::machine_verdict() const {
  if (!error.empty()) return Verdict::inconclusive;
  if (!mismatches.empty()) return Verdict::not_comparable;
  if (!lost_hardware.empty() || health::counted_fault(findings)) return Verdict::regression;
  return results.empty() ? Verdict::not_comparable : Verdict::pass;
}

Verdict Comparison::verdict() const {
  Verdict worst = machine_verdict();
  for (const ResultVerdict& judged : results) worst = std::max(worst, judged.verdict);
  return worst;
}

bool Comparison::accepts(Verdict verdict) const {
  return verdict == Verdict::pass || allowed.contains(verdict);
}

ExitCode Comparison::exit_code() const {
  std::set verdicts{machine_verdict()};
  for (const ResultVerdict& judged : results) verdicts.insert(judged.verdict);
  return exit_code_of(verdicts, allowed);
}

std::string Comparison::summary() const {
  constexpr std::size_t most_names = 4;
  if (!error.empty()) return fmt::format("The check could not run: {}.", error);
  if (learned)
    return "The baseline had no report of this model and workload. It now has these runs.";
  if (const auto fault = health::counted_fault(findings)) return fault->message;
  if (blame) return blame->sentence;
  if (!mismatches.empty()) return fmt::format("{}.", joined(mismatches, "; "));
  if (!lost_hardware.empty()) return fmt::format("Lost hardware: {}.", joined(lost_hardware, "; "));
  if (results.empty()) return "The baseline has no result to compare.";
  const Verdict worst = verdict();
  if (worst == Verdict::pass) {
    return fmt::format(
        "No regression in {}{}.", counted(results.size(), "result"),
        record_again.empty() ? "" : fmt::format("; {} to record again", record_again.size()));
  }
  std::vector<std::string> names;
  for (const ResultVerdict& judged : results) {
    if (judged.verdict == worst) names.push_back(short_name(judged.id));
  }
  const std::array states{"", "could not be judged", "can't be compared",
                          baseline_reports == 0 ? "fell short" : "got worse"};
  return fmt::format("{} of {} {}: {}.", names.size(), counted(results.size(), "result"),
                     states.at(static_cast<std::size_t>(worst)), some_of(names, most_names));
}

std::vector<std::string> Comparison::remarks() const {
  std::vector<std::string> all;
  for (const Finding& finding : findings) all.push_back(finding.as_cause());
  if (!record_again.empty()) {
    std::vector<std::string> names;
    for (const std::string& id : record_again) names.push_back(short_name(id));
    all.push_back(fmt::format(
        "Not judged, since the baseline's release measured them in another way: {}. To record them "
        "again, extend the baseline with `cubeprobe baseline --output FILE`.",
        joined(names)));
  }
  for (const auto& [what, was, is] : differences) {
    all.push_back(fmt::format("Changed: {} is {}, was {}.", what, is, was));
  }
  all.insert(all.end(), notes.begin(), notes.end());
  return all;
}

std::string Comparison::basis() const {
  if (baseline_reports == 0)
    return fmt::format("{} of {}", counted(candidate_reports, "run"), host);
  return fmt::format(
      "{}{} against {}{}", candidate_reports == 0 ? "" : counted(candidate_reports, "run") + " of ",
      host, matching_reports < baseline_reports ? fmt::format("{} of ", matching_reports) : "",
      counted(baseline_reports, "baseline report"));
}

}  // namespace cubeprobe::gate
