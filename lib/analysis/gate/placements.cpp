#include "lib/analysis/gate/placements.hpp"

#include <algorithm>

#include "lib/analysis/gate/blame.hpp"
#include "lib/base/stats/robust.hpp"

namespace cubeprobe::gate {
namespace {

// Nothing unless both sides have a value. It applies no floor.
std::optional<JudgedResult> compared(const Quantity& result, const Column& before,
                                     const Column& now, const TestSetup& setup,
                                     double least_assumed_noise = 0) {
  if (before.count(Standing::trusted) == 0 || now.count(Standing::trusted) == 0)
    return std::nullopt;
  Rules rules = setup.rules;
  rules.floors.clear();
  rules.assumed_noise = std::max(rules.assumed_noise, least_assumed_noise);
  JudgedResult judged = judge_values(
      result, trusted_runs(before), trusted_runs(now),
      {rules, setup.results, setup.runs_left, setup.typical_noise, setup.allows_hosts_drift});
  judged.floor = setup.rules.floor_of(result);
  return judged;
}

std::optional<JudgedResult> on_one_worker(const Quantity& result, const Column& before,
                                          const Column& now, const TestSetup& setup) {
  auto judged = compared(result, before.on_one_worker(), now.on_one_worker(), setup);
  if (judged) judged->on_one_worker = true;
  return judged;
}

// One side is of a release that didn't record placements, so all its runs count. A loss that one
// worker doesn't share may be only a move.
JudgedResult across_placements(const Quantity& result, const Column& before, const Column& now,
                               const TestSetup& setup) {
  JudgedResult judged = judge_values(result, trusted_runs(before), trusted_runs(now), setup);
  const auto alone = on_one_worker(result, before, now, setup);
  if (judged.verdict() == Verdict::regression && alone && alone->verdict() != Verdict::regression &&
      slowdown_of(*alone) < slowdown_of(judged) / 2)
    judged.reason = PlacementUnknown{};
  return judged;
}

std::optional<JudgedResult> within_placement(const Quantity& result, const Column& before,
                                             const Column& now, const TestSetup& setup) {
  const HostPlacement placement = now.placements().front();
  const Column alike = before.in_placement(placement);
  const std::size_t runs = alike.count(Standing::trusted);
  if (runs >= std::min(stats::enough_runs, before.count(Standing::trusted)))
    return compared(result, alike, now.in_placement(placement), setup);

  const stats::Runs commonest =
      stats::usual_runs(before.in_placement(before.placements().front()).trusted_values());
  const auto there = compared(result, alike, now.in_placement(placement), setup,
                              stats::pooled_noise(commonest, {.count = 1}).deviation);
  const auto alone = on_one_worker(result, before, now, setup);
  if (!there || !alone) return there ? there : alone;
  const auto severity = [](const JudgedResult& each) {
    return std::pair(each.verdict(), each.open);
  };
  return severity(*alone) > severity(*there) ? alone : there;
}

}  // namespace

std::optional<JudgedResult> judge_like_with_like(const Quantity& result, const Column& before,
                                                 const Column& now, const TestSetup& setup) {
  const RunValues values = trusted_runs(now);
  const JudgedResult by_floor = judge_values(result, {}, values, setup);
  const bool has_placements = before.knows_placements() || now.knows_placements();
  if (!has_placements || before.count(Standing::trusted) == 0 ||
      by_floor.verdict() != Verdict::pass)
    return judge_values(result, trusted_runs(before), values, setup);
  if (!before.knows_placements() || !now.knows_placements())
    return across_placements(result, before, now, setup);
  if (auto judged = within_placement(result, before, now, setup)) return judged;
  return by_floor.floor ? std::optional(by_floor) : std::nullopt;
}

}  // namespace cubeprobe::gate
