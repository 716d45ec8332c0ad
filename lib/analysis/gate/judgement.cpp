#include "lib/analysis/gate/judgement.hpp"

#include <algorithm>

namespace cubeprobe::gate {

ExitCode exit_code_of(const std::set<Verdict>& verdicts, const std::set<Verdict>& allowed) {
  constexpr std::array codes{ExitCode::ok, ExitCode::inconclusive, ExitCode::not_comparable,
                             ExitCode::hardware_fault};
  Verdict worst = Verdict::pass;
  for (const Verdict verdict : verdicts) {
    if (!allowed.contains(verdict)) worst = verdict;
  }
  return codes.at(static_cast<std::size_t>(worst));
}

Verdict Judgement::machine_verdict() const {
  if (fault) return Verdict::regression;
  if (!mismatches.empty()) return Verdict::not_comparable;
  if (!shortfalls.lost.empty()) return Verdict::regression;
  if (driver_problem || !shortfalls.withheld.empty()) return Verdict::inconclusive;
  if (!results.empty()) return Verdict::pass;
  // The host may move the guest back, so another try can succeed.
  const bool was_moved =
      std::ranges::count(unjudged, UnjudgedResult::Why::other_placement, &UnjudgedResult::why) > 0;
  return was_moved ? Verdict::inconclusive : Verdict::not_comparable;
}

Verdict Judgement::verdict() const {
  Verdict worst = machine_verdict();
  for (const JudgedResult& judged : results) worst = std::max(worst, judged.verdict());
  return worst;
}

}  // namespace cubeprobe::gate
