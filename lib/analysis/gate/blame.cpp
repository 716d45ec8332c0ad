#include "lib/analysis/gate/blame.hpp"

#include <algorithm>
#include <cmath>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::gate {
namespace {

constexpr double negligible_slowdown = 0.05;

// The regressed result that slowed most, among the user's or among the hardware's.
std::optional<ComparedValues> worst_regression(std::span<const JudgedResult> results,
                                               bool of_user) {
  const JudgedResult* worst = nullptr;
  for (const JudgedResult& judged : results) {
    if (judged.verdict() == Verdict::regression && judged.id.is_users() == of_user &&
        (worst == nullptr || slowdown_of(judged) > slowdown_of(*worst))) {
      worst = &judged;
    }
  }
  if (worst == nullptr) return std::nullopt;
  return static_cast<const ComparedValues&>(*worst);
}

// Runs that disagree hide nothing if they are faster on the whole. Other work on the machine may
// have slowed the user's benchmark, whatever the figure that saw it.
bool may_hide_a_slowdown(const JudgedResult& judged) {
  const auto* const why = std::get_if<WhyInconclusive>(&judged.reason);
  if (why == nullptr) return false;
  const auto* const doubted = std::get_if<Doubted>(why);
  return slowdown_of(judged) > 0 || (doubted != nullptr && (doubted->doubts.has(Doubt::busy) ||
                                                            doubted->doubts.has(Doubt::throttled)));
}

}  // namespace

double slowdown_of(const ComparedValues& result) {
  if (!result.change) return 0;
  return std::log(result.change->candidate / result.change->baseline) *
         (result.higher_is_better ? -1 : 1);
}

std::optional<Blame> blame_for(std::span<const JudgedResult> results) {
  std::vector<double> hardware_slowdowns;
  bool has_own = false;
  bool hardware_judged = true;
  for (const JudgedResult& judged : results) {
    if (judged.id.is_users()) {
      has_own = true;
    } else if (judged.change) {
      hardware_slowdowns.push_back(slowdown_of(judged));
      hardware_judged = hardware_judged && !may_hide_a_slowdown(judged);
    }
  }
  Blame blame{.own = worst_regression(results, true), .hardware = worst_regression(results, false)};
  if (!has_own || (!blame.own && !blame.hardware)) return std::nullopt;
  // Hardware explains a slowdown if it has slowed by at least half as much.
  const double enough = blame.own ? slowdown_of(*blame.own) / 2 : 0;
  if (blame.hardware) {
    if (!blame.own || slowdown_of(*blame.hardware) >= enough) blame.culprit = Culprit::hardware;
  } else if (hardware_judged && !hardware_slowdowns.empty()) {
    const double usual = stats::quantile(hardware_slowdowns, 0.5);
    if (usual < enough) blame.culprit = Culprit::code;
    blame.hardware_moved = usual >= negligible_slowdown;
  }
  return blame;
}

std::vector<Finding> likely_causes(const Run& run, std::span<const Quantity> slow_results,
                                   bool is_broken, const Runs& sound_runs) {
  std::vector<Finding> causes;
  for (const Finding& finding : run.findings) {
    const auto is_slowed = [&](const Quantity& result) {
      return health::could_slow(finding, result.id, result.core_bound);
    };
    const auto has_it_too = [&](const Run* other) {
      return std::ranges::count(other->findings, finding.message, &Finding::message) > 0;
    };
    const bool fits = (is_broken && finding.severity != Severity::note) ||
                      std::ranges::any_of(slow_results, is_slowed);
    if (fits && 2 * std::ranges::count_if(sound_runs, has_it_too) <= std::ssize(sound_runs))
      causes.push_back(finding);
  }
  return causes;
}

}  // namespace cubeprobe::gate
