#include "lib/analysis/gate/blame.hpp"

#include <cmath>

#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::gate {
namespace {

constexpr double negligible_slowdown = 0.05;

// The logarithm of how many times longer the same work takes.
double slowdown_of(const ResultVerdict& judged) {
  if (!judged.change) return 0;
  return std::log(judged.change->candidate / judged.change->baseline) *
         (judged.unit == "s" ? 1 : -1);
}

// The regressed result that slowed most, among the user's or among the hardware's.
const ResultVerdict* worst_regression(const Comparison& comparison, bool of_user) {
  const ResultVerdict* worst = nullptr;
  for (const ResultVerdict& judged : comparison.results) {
    if (judged.verdict == Verdict::regression && is_users(judged.id) == of_user &&
        (worst == nullptr || slowdown_of(judged) > slowdown_of(*worst))) {
      worst = &judged;
    }
  }
  return worst;
}

std::string how_much_slower(const ResultVerdict& judged) {
  if (!judged.change || slowdown_of(judged) <= 0) return short_name(judged.id) + " fails its check";
  return fmt::format("{} is {} slower", short_name(judged.id),
                     format_percent(std::abs(judged.change->fraction())));
}

std::string part_of_machine(const std::string& id) {
  if (device_of(id) != "cpu") return device_of(id);
  return probe_of(id) == "compute" || probe_of(id) == "launch" ? "CPU" : "memory";
}

}  // namespace

std::optional<Blame> blame_for(const Comparison& comparison) {
  std::vector<double> hardware_slowdowns;
  bool has_own = false;
  bool hardware_judged = true;
  for (const ResultVerdict& judged : comparison.results) {
    if (is_users(judged.id)) {
      has_own = true;
    } else if (judged.change) {
      hardware_slowdowns.push_back(slowdown_of(judged));
      hardware_judged = hardware_judged && judged.verdict != Verdict::inconclusive;
    }
  }
  const ResultVerdict* const own = worst_regression(comparison, true);
  const ResultVerdict* const hardware = worst_regression(comparison, false);
  if (!has_own || (own == nullptr && hardware == nullptr)) return std::nullopt;
  if (own == nullptr) {
    return Blame{Cause::hardware,
                 fmt::format("Your benchmark shows no regression, but this "
                             "machine's {} does: {}.",
                             part_of_machine(hardware->id), how_much_slower(*hardware))};
  }
  const std::string lead = how_much_slower(*own);
  // Hardware explains a slowdown if it has slowed by at least half as much.
  const double enough = slowdown_of(*own) / 2;
  if (hardware != nullptr) {
    const std::string evidence = fmt::format(
        "this machine's {} ({})", part_of_machine(hardware->id), how_much_slower(*hardware));
    if (slowdown_of(*hardware) >= enough)
      return Blame{Cause::hardware, fmt::format("{}, and so is {}: run it again.", lead, evidence)};
    return Blame{Cause::unclear, fmt::format("{}, which is more than {} explains: run it again on "
                                             "a healthy machine.",
                                             lead, evidence)};
  }
  if (hardware_judged && !hardware_slowdowns.empty()) {
    const double usual = stats::quantile(hardware_slowdowns, 0.5);
    const char* const ending = usual < negligible_slowdown
                                   ? ", and the hardware is unchanged."
                                   : ", which is far more than the hardware's figures moved.";
    if (usual < enough) return Blame{Cause::code, lead + ending};
  }
  return Blame{Cause::unclear, lead +
                                   ", and the hardware's figures can't rule out that it is the "
                                   "cause: run it again."};
}

}  // namespace cubeprobe::gate
