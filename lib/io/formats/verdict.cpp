#include "lib/io/formats/verdict.hpp"

#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/io/formats/migration.hpp"
#include "lib/io/formats/platform.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

void quantity_id(const Archive& json, Quantity& quantity) {
  id_text(json, quantity.id);
}

void result_verdict_fields(const Archive& json, words::ResultVerdict& judged) {
  const bool has_change = json.has("change", judged.change.has_value());
  const Archive compared = json.only_if(has_change);
  gate::Change change = judged.change.value_or(gate::Change{.baseline = 1});
  std::vector<double> interval{change.low, change.high};
  if (judged.change) judged.value = change.candidate;

  json.required("id", judged.id, id_text);
  json.required("verdict", judged.verdict, OneOf{gate::verdict_names});
  json.nullable("reason", judged.reason);
  compared.derived("change", change.fraction());
  compared.required("interval", interval).expect(interval.size() == 2, "two numbers");
  compared.required("detectable", change.detectable);
  json.required("unit", judged.unit);
  compared.required("baseline", change.baseline, positive);
  json.optional("value", judged.value, positive).expect(judged.value || !has_change, "a number");
  compared.required("noise", change.noise);
  compared.optional("noise_assumed", change.noise_assumed);
  compared.required("baseline_runs", change.baseline_runs);
  compared.required("candidate_runs", change.candidate_runs);
  json.required("threshold", judged.threshold);
  json.optional("floor", judged.floor, positive);
  json.optional("gain", judged.gain);
  json.optional("on_one_worker", judged.on_one_worker);

  if (!has_change) return;
  change.candidate = judged.value.value_or(0);
  change.low = interval.front();
  change.high = interval.back();
  judged.change = change;
}

void difference_fields(const Archive& json, SettingChange& difference) {
  json.required("what", difference.what);
  json.required("baseline", difference.baseline);
  json.required("candidate", difference.candidate);
}

void comparison_fields(const Archive& json, words::Comparison& comparison) {
  gate::Verdict whole = comparison.verdict();
  json.required("verdict", whole, OneOf{gate::verdict_names});
  json.optional("summary", comparison.summary);
  json.optional("cause", comparison.culprit, OneOf{gate::culprit_names});
  json.nullable("error", comparison.error);
  json.optional("learned", comparison.learned);
  json.required("created_at", comparison.created_at, timestamp);
  json.required("host", comparison.host);
  json.required("baseline_reports", comparison.baseline_reports);
  json.required("matching_reports", comparison.matching_reports);
  json.required("candidate_reports", comparison.candidate_reports);
  json.nullable("pairs", comparison.pairs);
  json.optional("allowed", comparison.allowed, OneOf{gate::verdict_names});
  json.optional("mismatches", comparison.mismatches);
  json.optional("lost_hardware", comparison.lost_hardware);
  json.optional("record_again", comparison.record_again, quantity_id);
  json.optional("differences", comparison.differences, difference_fields);
  json.optional("notes", comparison.notes);
  json.optional("findings", comparison.findings, finding_fields);
  json.required("results", comparison.results, result_verdict_fields);
  // The file doesn't store the machine's verdict, so it is inferred from the overall one.
  if (comparison.verdict() != whole || !comparison.lost_hardware.empty() ||
      health::decisive_fault(comparison.findings, false))
    comparison.machine_verdict = whole;
}

// A verdict's file has only a result's id and unit. Its reports have the rest, if it has any.
Quantity described(const Quantity& saved, std::span<const Report> reports) {
  for (const Report& report : reports) {
    const auto result = std::ranges::find(report.results, saved.id, &Result::id);
    if (result != report.results.end()) return quantity_of(*result);
  }
  return quantity_of(
      {.id = saved.id, .unit = saved.unit, .description = description_from_id(saved.id)});
}

}  // namespace

words::Comparison read_verdict(const JsonField& verdict, std::span<const Report> reports) {
  auto comparison = read_as<words::Comparison>(verdict, comparison_fields);
  for (Quantity& result : comparison.record_again) result = described(result, reports);
  for (Quantity& result : comparison.results) result = described(result, reports);
  return comparison;
}

Json comparison_to_json(const words::Comparison& comparison) {
  return written(comparison, comparison_fields);
}

}  // namespace cubeprobe::formats
