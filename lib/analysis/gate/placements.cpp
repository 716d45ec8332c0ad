#include "lib/analysis/gate/placements.hpp"

#include <algorithm>
#include <cmath>

#include "lib/analysis/gate/blame.hpp"
#include "lib/base/stats/robust.hpp"

namespace cubeprobe::gate {
namespace {

TestSetup with_rules(const TestSetup& setup, const Rules& rules) {
  return {rules, setup.results, setup.runs_left, setup.typical_noise, setup.hosts_drift};
}

// Nothing unless both sides have a value. It applies no floor.
std::optional<JudgedResult> compared(const Quantity& result, const Column& before,
                                     const Column& now, const TestSetup& setup,
                                     std::optional<stats::Runs> elsewhere = {}) {
  if (before.count(Standing::trusted) == 0 || now.count(Standing::trusted) == 0)
    return std::nullopt;
  const Rules rules = setup.rules.without_floors();
  RunValues baseline = trusted_runs(before);
  baseline.elsewhere = elsewhere;
  JudgedResult judged = judge_values(result, baseline, trusted_runs(now), with_rules(setup, rules));
  judged.floor = setup.rules.floor_of(result);
  return judged;
}

std::optional<JudgedResult> on_one_worker(const Quantity& result, const Column& before,
                                          const Column& now, const TestSetup& setup) {
  auto judged = compared(result, before.on_one_worker(), now.on_one_worker(), setup);
  if (judged) judged->on_one_worker = true;
  return judged;
}

bool is_regression(const JudgedResult& judged) {
  return judged.verdict() == Verdict::regression;
}

// One side is of a release that didn't record placements, so all its runs count. What several
// workers lost or gained, and one worker did not, may be only a move.
JudgedResult across_placements(const Quantity& result, const Column& before, const Column& now,
                               const TestSetup& setup) {
  JudgedResult judged = judge_values(result, trusted_runs(before), trusted_runs(now), setup);
  const auto alone = on_one_worker(result, before, now, setup);
  if (!alone) return judged;
  if (is_regression(judged)) {
    if (!is_regression(*alone) && slowdown_of(*alone) < slowdown_of(judged) / 2)
      judged.reason = PlacementUnknown{};
    return judged;
  }
  constexpr double least_gain_of_a_move = 0.15;
  return is_regression(*alone) || slowdown_of(*alone) > slowdown_of(judged) + least_gain_of_a_move
             ? *alone
             : judged;
}

// The most that any figure of the hardware is slower in `run` than in the baseline, in any
// placement.
double most_slowdown_of_hardware(const Column& before, const Run& run) {
  double most = 0;
  for (const Observation& seen : run.results) {
    std::vector<double> values;
    for (const Entry& entry : before.entries) {
      const Observation* const then = entry.run->find(seen.id);
      if (then != nullptr && !then->no_figure) values.push_back(then->value);
    }
    if (seen.kind == ResultKind::memory_sweep && seen.placement && !values.empty())
      most = std::max(most, stats::summarize_runs(values).mean - std::log(seen.value));
  }
  return most;
}

// The user's benchmark has no figure of one worker, and may not depend on the placement at all.
std::optional<JudgedResult> users_in_rare_placement(const Quantity& result, const Column& before,
                                                    const Column& now, const TestSetup& setup) {
  auto judged = compared(result, before, now, setup);
  if (judged && is_regression(*judged) && slowdown_of(*judged) < std::log(most_gain_of_a_move) &&
      most_slowdown_of_hardware(before, *now.last(Standing::trusted)->run) >
          slowdown_of(*judged) / 2)
    judged->reason = PlacementUnknown{};
  return judged;
}

// `alike` are the baseline's few runs in the placement of `now`, if it has any.
std::optional<JudgedResult> in_rare_placement(const Quantity& result, const Column& before,
                                              const Column& alike, const Column& now,
                                              const TestSetup& setup) {
  auto alone = on_one_worker(result, before, now, setup);
  std::optional<stats::Runs> elsewhere;
  for (const HostPlacement& other : before.placements()) {
    if (!elsewhere && !are_alike(other, now.placements().front()))
      elsewhere = stats::usual_runs(before.in_placement(other).trusted_values());
  }
  Rules rules = setup.rules;
  if (alone) rules.must_detect.reset();  // One worker's test will have to meet it.
  auto there = compared(result, alike, now, with_rules(setup, rules), elsewhere);
  if (!alone) return there;
  if (there) {
    const auto rank = [](const JudgedResult& each) {
      return std::tuple(each.verdict(), each.open, -each.change.value_or(Change{}).detectable);
    };
    return rank(*alone) > rank(*there) ? alone : there;
  }
  auto anywhere = compared(result, before, now, setup);
  if (!anywhere || alone->verdict() != Verdict::pass ||
      slowdown_of(*anywhere) < std::log(most_gain_of_a_move))
    return alone;
  anywhere->reason = PlacementUnknown{};
  return anywhere;
}

std::optional<JudgedResult> in_placement(const HostPlacement& placement, const Quantity& result,
                                         const Column& before, const Column& now,
                                         const TestSetup& setup) {
  const Column alike = before.in_placement(placement);
  const Column there = now.in_placement(placement);
  if (alike.count(Standing::trusted) >=
      std::min(stats::enough_runs, before.count(Standing::trusted)))
    return compared(result, alike, there, setup);
  return result.id.is_users() ? users_in_rare_placement(result, before, there, setup)
                              : in_rare_placement(result, before, alike, there, setup);
}

// The commonest placement that can be judged decides, but a regression in another prevents a pass.
std::optional<JudgedResult> within_placements(const Quantity& result, const Column& before,
                                              const Column& now, const TestSetup& setup) {
  std::optional<JudgedResult> first;
  for (const HostPlacement& placement : now.placements()) {
    auto judged = in_placement(placement, result, before, now, setup);
    if (!first) {
      first = judged;
    } else if (judged && first->verdict() == Verdict::pass && is_regression(*judged)) {
      judged->reason = OnlyInOnePlacement{};
      return judged;
    }
  }
  return first;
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
  if (auto judged = within_placements(result, before, now, setup)) return judged;
  return by_floor.floor ? std::optional(by_floor) : std::nullopt;
}

}  // namespace cubeprobe::gate
