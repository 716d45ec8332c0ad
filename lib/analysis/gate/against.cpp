#include "lib/analysis/gate/against.hpp"

#include <cmath>

#include "lib/base/stats/noise.hpp"

namespace cubeprobe::gate {
namespace {

// Pairs are measured in logarithms of time.
double as_value(double logarithm, const Result& result) {
  return as_figure(std::exp(-logarithm), result.unit);
}

Change change_of(const Result& result, const stats::PairedShift& measured, double threshold) {
  const double one = as_value(measured.shift - measured.margin, result) - 1;
  const double other = as_value(measured.shift + measured.margin, result) - 1;
  return {.baseline = as_value(measured.reference, result),
          .candidate = new_value(result, measured),
          .low = std::min(one, other),
          .high = std::max(one, other),
          .detectable =
              std::max(threshold, stats::to_fraction(measured.margin, result.higher_is_better)),
          .noise = measured.deviation,
          .baseline_runs = measured.pairs,
          .candidate_runs = measured.pairs};
}

}  // namespace

stats::PairedQuestion paired_question(const Result& result, const Rules& rules) {
  constexpr double usual_gap = 0.03;
  const double threshold = rules.threshold_of(result.id);
  const double to_rule_out = std::max(threshold, rules.must_detect.value_or(threshold + usual_gap));
  return {stats::to_difference(threshold, result.higher_is_better),
          stats::to_difference(to_rule_out, result.higher_is_better)};
}

double new_value(const Result& result, const stats::PairedShift& measured) {
  return as_value(measured.reference + measured.shift, result);
}

Judgement judge_against(const Report& run, const stats::PairedShift& measured, const Rules& rules) {
  using enum stats::PairedShift::Answer;
  const Result& result = run.results.front();
  const Quantity quantity = quantity_of(result);
  const stats::PairedQuestion question = paired_question(result, rules);
  const double value = new_value(result, measured);
  JudgedResult judged{{quantity, rules.threshold_of(result.id), rules.floor_of(quantity), value}};
  if (measured.pairs < stats::fewest_pairs) {
    judged.reason = TooFewPairs{};
  } else {
    judged.change = change_of(result, measured, judged.threshold);
    judged.gain = -measured.shift > std::max(question.threshold, measured.margin);
    if (measured.answer == open)
      judged.reason = NotRuledOut{stats::to_fraction(question.rule_out, result.higher_is_better)};
  }
  if (measured.answer == slower) judged.reason = BeyondThresholdAndNoise{};
  if (judged.floor && judged.is_worse(value, *judged.floor)) judged.reason = BeyondFloor{};

  Judgement judgement{{.created_at = run.created_at,
                       .host = run.host,
                       .candidate_reports = 1,
                       .allowed = rules.allowed,
                       .pairs = measured.pairs}};
  judgement.results = {judged};
  if (measured.answer == slower) judgement.blame = {Culprit::code, judged};
  return judgement;
}

}  // namespace cubeprobe::gate
