// The four verdicts, and every reason for which a result can get one. Judgement::machine_verdict
// has those for the machine as a whole. A check that can't run, or that has not finished, is
// inconclusive with neither: see `with_fresh_outputs` in app/verdict.hpp.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string_view>
#include <variant>

#include "lib/analysis/observations/run.hpp"
#include "lib/base/error.hpp"

namespace cubeprobe::gate {

// In order of increasing severity, so that allowing `inconclusive` never hides a regression.
enum class Verdict { pass, inconclusive, not_comparable, regression };
inline constexpr std::array<std::string_view, 4> verdict_names{"pass", "inconclusive",
                                                               "not-comparable", "regression"};
inline std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}
// The exit code of the most severe verdict that is not in `allowed`.
ExitCode exit_code_of(const std::set<Verdict>& verdicts, const std::set<Verdict>& allowed);

// Half of the runs or more gave no trusted value, and the last of those had a doubt.
struct Doubted {
  Doubts doubts;
  Observation example;
  Doubts of_baseline;  // Set if the baseline has no trusted value either.
};
// Half of the runs or more gave no trusted value, and the system kept the last of those from
// measuring.
struct Obstructed {
  NoFigure why;
};
// Every one of the baseline's values has a doubt.
struct BaselineDoubted {
  Doubts doubts;
};
// The trusted values show a regression, but they are under three, and another measurement of the
// same check had a doubt.
struct Unconfirmed {
  Doubts doubts;
};
// Some runs are a regression by themselves, or far from the others, and some are not.
struct RunsDisagree {
  double least = 0;
  double most = 0;
};
// The loss is too large to pass, yet the noise could explain it.
struct LargeButUnproved {};
// The change that --must-detect asks for would not show.
struct TooNoisy {
  double asked = 0;
  double detectable = 0;
};
// That change would show, and the runs lie too near it to rule it out.
struct NotRuledOut {
  double asked = 0;
};
// A move of a guest's vCPUs could explain the loss, and the baseline has too few runs that are
// known to be in this placement.
struct PlacementUnknown {};
// A guest's runs in one placement are a regression, and those in its commonest placement are not.
struct OnlyInOnePlacement {};
// A guest's rate of memory is a regression, but its run has the marks of other guests' load.
struct HostMayBeLoaded {};
// The budget of `check --against` ended before enough pairs of runs.
struct TooFewPairs {};
using WhyInconclusive =
    std::variant<Doubted, Obstructed, BaselineDoubted, Unconfirmed, RunsDisagree, LargeButUnproved,
                 TooNoisy, NotRuledOut, PlacementUnknown, OnlyInOnePlacement, HostMayBeLoaded,
                 TooFewPairs>;

// The baseline, or another of the runs, did other work.
struct OtherWork {
  Observation now;
  Observation other;
  bool of_baseline = true;
};
// The user's own benchmark has neither a baseline nor a floor. A pass would be a false comfort.
struct NothingToJudgeBy {};
using WhyNotComparable = std::variant<OtherWork, NothingToJudgeBy>;

struct Failed {
  NoFigure why;
};
// The baseline usually has it, and a run skipped it or doesn't list it.
struct Lost {
  std::optional<NoFigure> why;
};
struct BeyondFloor {};
struct BeyondThresholdAndNoise {};
using WhyRegression = std::variant<Failed, Lost, BeyondFloor, BeyondThresholdAndNoise>;

struct Passed {
  // Its values alone would not pass. But it is a hosted runner's hardware, which is measured only
  // to explain the user's benchmark, and that passed.
  bool as_control = false;
};

// In the order of Verdict.
using Reason = std::variant<Passed, WhyInconclusive, WhyNotComparable, WhyRegression>;
inline Verdict verdict_of(const Reason& reason) {
  return static_cast<Verdict>(reason.index());
}

}  // namespace cubeprobe::gate
