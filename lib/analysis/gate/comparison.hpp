// What the gate found. Every view of a verdict reads only this.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/error.hpp"
#include "lib/report/finding.hpp"

namespace cubeprobe::gate {

// In order of increasing severity, so that allowing `inconclusive` never hides a regression.
enum class Verdict { pass, inconclusive, not_comparable, regression };
inline constexpr std::array<std::string_view, 4> verdict_names{"pass", "inconclusive",
                                                               "not-comparable", "regression"};
std::string_view name_of(Verdict verdict);
// The exit code of the most severe verdict that is not in `allowed`.
ExitCode exit_code_of(const std::set<Verdict>& verdicts, const std::set<Verdict>& allowed);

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

struct ResultVerdict {
  std::string id;
  std::string unit;
  Verdict verdict = Verdict::pass;
  std::string reason;
  double threshold = 0;
  std::optional<double> floor;
  std::optional<Change> change;
  bool gain = false;            // Better by more than both the threshold and the noise.
  bool open = false;            // The remaining runs could change the verdict.
  std::optional<double> value;  // The candidate's mean, if there is no `change` to hold it.
};

// A setting that differs from the baseline's and may explain a change, such as the kernel version.
struct Difference {
  std::string what;
  std::string baseline;
  std::string candidate;
};

// Why the user's own figures, or the hardware's beside them, got worse.
enum class Cause { code, hardware, unclear };
inline constexpr std::array<std::string_view, 3> cause_names{"code", "hardware", "unclear"};

struct Blame {
  Cause cause = Cause::unclear;
  std::string sentence;
};

struct Comparison {
  std::string created_at;  // This and `host` come from the newest candidate.
  std::string host;
  std::size_t baseline_reports = 0;
  std::size_t matching_reports = 0;  // How many of the baseline's reports were used.
  std::size_t candidate_reports = 0;
  std::vector<std::string> mismatches;  // Why nothing can be compared.
  std::vector<std::string> lost_hardware;
  std::vector<ResultVerdict> results;
  std::vector<Difference> differences;
  std::vector<std::string> notes;
  std::set<Verdict> allowed;
  // The ids of the results that the baseline has only in another version, and so can't judge.
  std::vector<std::string> record_again;
  std::vector<Finding> findings;  // Those that would explain a regression.
  std::optional<Blame> blame;     // Set for a regression, if the user's own figures were judged.
  std::string error;              // Set if the check could not run. It is then inconclusive.
  bool learned = false;  // The baseline had no report of this model, and now has these runs.

  // The verdict from model, workload and hardware alone, ignoring the measured values.
  [[nodiscard]] Verdict machine_verdict() const;
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] bool accepts(Verdict verdict) const;
  [[nodiscard]] ExitCode exit_code() const;
  // The reason for the verdict, in a sentence.
  [[nodiscard]] std::string summary() const;
  // The findings, the results to record again, the differences and the notes, as sentences.
  [[nodiscard]] std::vector<std::string> remarks() const;
  // "3 runs of node17 against 10 baseline reports".
  [[nodiscard]] std::string basis() const;
};

}  // namespace cubeprobe::gate
