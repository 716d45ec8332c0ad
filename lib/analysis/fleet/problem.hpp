// A node's statuses, and every reason for which it can get one.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lib/analysis/gate/verdict.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::fleet {

// In order of increasing severity. `stale` and those after it are faults.
enum class Health { ok, inconclusive, not_comparable, stale, missing, slow, degraded, failed };
inline constexpr std::array<std::string_view, 8> health_names{
    "ok", "inconclusive", "not-comparable", "stale", "missing", "slow", "degraded", "failed"};
inline std::string_view name_of(Health health) {
  return health_names.at(static_cast<std::size_t>(health));
}
gate::Verdict verdict_of(Health health);

enum class Against { twins, baseline, floor };
inline std::string_view name_of(Against against) {
  return std::array{"twins", "baseline", "floor"}.at(static_cast<std::size_t>(against));
}

struct SlowLimit {
  Against against = Against::twins;
  double reference = 0;  // The twins' median, the baseline's mean, or the floor.
  double bound = 0;      // A node with a worse value than this is slow.
};

// A value that is beyond a limit, or, for an inconclusive node, near one.
struct Outlier : Quantity {
  std::string host;
  std::size_t group = 0;
  double value = 0;
  SlowLimit limit;

  [[nodiscard]] double change() const { return value / limit.reference - 1; }
  // Logarithmic, so that half the rate is as severe as twice the time.
  [[nodiscard]] double severity() const { return std::abs(std::log(value / limit.reference)); }
};

// Problems of a node's report as a whole, or of its lack of one.
struct ReportAge {
  Seconds age{};  // Negative for a report from the future, which would hide newer ones.
};
struct NoReport {
  bool shares_name = false;  // Two expected hosts have this name, and a report has no domain.
};
// A `fleet run` got no report from it, or one that is gone.
struct MissedRun {
  RollEntry entry;
};
// A `check` gave a verdict without measuring.
struct LastCheck {
  std::string summary;
};
struct Fault {
  std::string finding;
  bool of_soak = false;
};
struct UnfinishedSoak {
  std::string reason;
};
struct LessHardware {
  std::vector<Shortfall> shortfalls;
  Against against = Against::twins;
};

// Problems of its results, which are given by name.
struct NoValue {
  std::string result;
  std::optional<NoFigure> why;  // Empty if its report doesn't list the result.
  Against against = Against::twins;
};
struct OtherFootprint {
  std::string result;
  Bytes own = 0;
  Bytes of_twins = 0;
};
struct DoubtedValues {
  std::vector<std::string> results;
  Doubts doubts;
};

// The value has no doubt, but another figure of its run saw load.
struct UnconfirmedOutlier {
  Outlier outlier;
  Doubts doubts;
};

// Why a node can't be judged by its twins or by the baseline.
struct CannotJudge {
  enum class Because {
    too_few_twins,
    too_few_trusted_twins,
    many_have_more_hardware,
    many_are_far_better,
    too_noisy,  // For --must-detect.
    no_common_version,
    not_in_baseline,
    no_trusted_baseline,
    placement_unknown,  // As gate::PlacementUnknown.
  };
  Because because = Because::too_few_twins;
  std::vector<std::string> results;
};

struct Problem {
  Health health = Health::inconclusive;
  std::variant<ReportAge, NoReport, MissedRun, LastCheck, Fault, UnfinishedSoak, FailedBackend,
               LessHardware, NoValue, OtherFootprint, DoubtedValues, Outlier, UnconfirmedOutlier,
               CannotJudge>
      why;
  double weight = 0;  // Ranks problems with the same health: higher is worse.

  [[nodiscard]] std::pair<Health, double> severity() const { return {health, weight}; }
};

}  // namespace cubeprobe::fleet
