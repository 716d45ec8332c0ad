// What the gate found. It holds no prose: lib/io/words puts it into words.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/analysis/gate/verdict.hpp"
#include "lib/analysis/observations/matching.hpp"
#include "lib/analysis/observations/table.hpp"

namespace cubeprobe::gate {

// How one result changed. All but the two means are fractions of the baseline's value.
struct Change {
  double baseline = 0;  // The geometric means, in the result's unit.
  double candidate = 0;
  double low = 0;  // The change's confidence interval, valid for all results at once.
  double high = 0;
  double detectable = 0;  // The least change for the worse that would have been a regression.
  double noise = 0;       // The standard deviation of one run.
  bool noise_assumed = false;
  std::size_t baseline_runs = 0;
  std::size_t candidate_runs = 0;

  [[nodiscard]] double fraction() const { return candidate / baseline - 1; }
};

// The numbers that a result was judged on.
struct ComparedValues : Quantity {
  double threshold = 0;
  std::optional<double> floor;
  std::optional<double> value;  // The candidate's mean.
  std::optional<Change> change;
  bool gain = false;  // Better by more than both the threshold and the noise.
  // The values are one worker's, since the baseline has few runs or none in the guest's placement.
  bool on_one_worker = false;
};

struct JudgedResult : ComparedValues {
  Reason reason;
  bool open = false;         // More runs could change the verdict.
  std::size_t left_out = 0;  // The runs that gave no trusted value, if the rest were enough.

  [[nodiscard]] Verdict verdict() const { return verdict_of(reason); }
};

// A result that was measured or expected, and has no verdict.
struct UnjudgedResult : Quantity {
  enum class Why {
    not_in_baseline,
    other_version,    // The baseline has it only in another version.
    other_placement,  // The baseline has it only in other placements, and not on one worker.
    not_given,        // It is the user's, and this check got no command or --metric for it.
  };
  Why why = Why::not_in_baseline;
};

// Why the user's own figures, or the hardware's beside them, got worse.
enum class Culprit { code, hardware, unclear };
inline constexpr std::array<std::string_view, 3> culprit_names{"code", "hardware", "unclear"};

struct Blame {
  Culprit culprit = Culprit::unclear;
  // The worst regression among the user's results, and among the hardware's.
  std::optional<ComparedValues> own;
  std::optional<ComparedValues> hardware;
  bool hardware_moved = false;  // The hardware's figures fell too, though far less than the user's.
};

// A result's decline, which keeps a run that passed from joining the baseline.
struct Drift {
  Quantity result;
  double change = 0;
  bool of_one_run = false;  // From the worst of the first runs, and not between medians.
};

// What was compared with what.
struct Basis {
  std::string created_at;  // This and `host` come from the newest candidate.
  std::string host;
  std::size_t baseline_reports = 0;
  std::size_t matching_reports = 0;  // How many of the baseline's reports were used.
  std::size_t candidate_reports = 0;
  std::set<Verdict> allowed;
  std::size_t pairs = 0;  // Of runs of the old and the new command, which need no baseline.
};

struct Judgement : Basis {
  // These decide `machine_verdict`.
  std::vector<Mismatch> mismatches;
  bool candidates_differ = false;  // The mismatches are of one candidate, and not of them all.
  Shortfalls shortfalls;
  std::optional<FailedBackend> driver_problem;  // It hides GPUs that the baseline has.
  std::optional<Finding> fault;                 // One that needs no baseline to show it.

  std::vector<JudgedResult> results;

  // These only explain.
  std::vector<UnjudgedResult> unjudged;
  std::vector<SettingChange> differences;
  std::vector<Finding> causes;  // The findings that would explain a regression.
  std::vector<Finding> other_faults;
  std::optional<Blame> blame;  // Set for a regression, if the user's own figures were judged.
  std::vector<FailedBackend> failed_backends;  // Those that the baseline has devices of.
  std::size_t of_other_workloads = 0;          // The baseline's unused reports of this model.
  std::vector<Shortfall> host_had_more;        // In reports of the baseline that were not used.
  std::vector<std::string> idle_floors;        // The patterns that matched no figure.
  double assumed_noise = 0;       // The least, where a change says that its noise was assumed.
  bool ignored_workload = false;  // The user named one that the baseline lacks.
  bool out_of_time = false;       // The budget left no room for a useful repeat.
  // The time that the budget let a run measure for, and the baseline's, if that is clearly longer.
  std::optional<std::pair<Seconds, Seconds>> shorter_runs;

  // What `check --learn` did with the runs.
  bool learned_model = false;
  std::optional<std::size_t> learned_runs;  // The model's runs, after one was added.
  std::optional<Drift> not_learned;

  // The verdict from the model, the workload and the hardware alone, whatever the values.
  [[nodiscard]] Verdict machine_verdict() const;
  // Whether the values can be set against the baseline's at all.
  [[nodiscard]] bool can_compare_values() const {
    return mismatches.empty() && !driver_problem && shortfalls.withheld.empty();
  }
  // The most severe of the machine's verdict and the results'.
  [[nodiscard]] Verdict verdict() const;
};

}  // namespace cubeprobe::gate
