#include "lib/io/formats/verdict.hpp"

#include "lib/analysis/health/findings.hpp"
#include "lib/io/formats/format_1.hpp"
#include "lib/io/formats/platform.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

// A verdict's file has only the id and the unit. Its reports have the rest, if it has any.
Quantity quantity_named(const JsonField& saved_id, const std::string& unit,
                        std::span<const Report> reports) {
  const ResultId id = read_result_id(saved_id);
  for (const Report& report : reports) {
    const auto result = std::ranges::find(report.results, id, &Result::id);
    if (result != report.results.end()) return quantity_of(*result);
  }
  return quantity_of({.id = id, .unit = unit, .description = description_in_format_1(id)});
}

words::ResultVerdict read_result_verdict(const JsonField& saved, std::span<const Report> reports) {
  words::ResultVerdict judged{{quantity_named(saved["id"], saved["unit"].text(), reports),
                               saved["threshold"].number(),
                               saved["floor"].maybe(&JsonField::positive),
                               saved["value"].maybe(&JsonField::positive),
                               {},
                               saved["gain"].flag_or(false)},
                              saved["verdict"].one_of<gate::Verdict>(gate::verdict_names),
                              saved["reason"].text_or_empty()};
  if (!saved["change"].given()) return judged;
  const std::vector<JsonField> interval = saved["interval"].items();
  if (interval.size() != 2) saved["interval"].reject("two numbers");
  judged.change = {saved["baseline"].positive(),
                   saved["value"].positive(),
                   interval[0].number(),
                   interval[1].number(),
                   saved["detectable"].number(),
                   saved["noise"].number(),
                   saved["noise_assumed"].flag_or(false),
                   saved["baseline_runs"].count(),
                   saved["candidate_runs"].count()};
  return judged;
}

Json result_verdict_to_json(const words::ResultVerdict& judged) {
  const gate::Change change = judged.change.value_or(gate::Change{.baseline = 1});
  const auto known = [&](Json value) { return judged.change ? std::move(value) : Json(); };
  return {{"id", judged.id.text()},
          {"verdict", name_of(judged.verdict)},
          {"reason", or_null(judged.reason)},
          {"change", known(change.fraction())},
          {"interval", known({change.low, change.high})},
          {"detectable", known(change.detectable)},
          {"unit", judged.unit},
          {"baseline", known(change.baseline)},
          {"value", judged.change ? Json(change.candidate) : or_null(judged.value)},
          {"noise", known(change.noise)},
          {"noise_assumed", known(change.noise_assumed)},
          {"baseline_runs", known(change.baseline_runs)},
          {"candidate_runs", known(change.candidate_runs)},
          {"threshold", judged.threshold},
          {"floor", or_null(judged.floor)},
          {"gain", judged.gain}};
}

}  // namespace

words::Comparison read_verdict(const JsonField& verdict, std::span<const Report> reports) {
  words::Comparison comparison{{verdict["created_at"].timestamp(), verdict["host"].text(),
                                verdict["baseline_reports"].count(),
                                verdict["matching_reports"].count(),
                                verdict["candidate_reports"].count()}};
  comparison.summary = verdict["summary"].text_or_empty();
  comparison.error = verdict["error"].text_or_empty();
  comparison.learned = verdict["learned"].flag_or(false);
  comparison.mismatches = verdict["mismatches"].texts();
  comparison.lost_hardware = verdict["lost_hardware"].texts();
  comparison.notes = verdict["notes"].texts();
  comparison.findings = read_findings(verdict["findings"]);
  if (const JsonField cause = verdict["cause"]; cause.given())
    comparison.culprit = cause.one_of<gate::Culprit>(gate::culprit_names);
  for (const JsonField& id : verdict["record_again"].items())
    comparison.record_again.push_back(quantity_named(id, "", reports));
  for (const JsonField& each : verdict["results"].required_items())
    comparison.results.push_back(read_result_verdict(each, reports));
  // The file has the whole verdict, which is the machine's unless a result alone explains it.
  const auto whole = verdict["verdict"].one_of<gate::Verdict>(gate::verdict_names);
  if (comparison.verdict() != whole || !comparison.lost_hardware.empty() ||
      health::decisive_fault(comparison.findings, false))
    comparison.machine_verdict = whole;
  for (const JsonField& each : verdict["differences"].items()) {
    comparison.differences.push_back(
        {each["what"].text(), each["baseline"].text(), each["candidate"].text()});
  }
  for (const JsonField& each : verdict["allowed"].items()) {
    comparison.allowed.insert(each.one_of<gate::Verdict>(gate::verdict_names));
  }
  return comparison;
}

Json comparison_to_json(const words::Comparison& comparison) {
  const auto& culprit = comparison.culprit;
  Json json{{"verdict", name_of(comparison.verdict())},
            {"summary", comparison.summary},
            {"cause",
             culprit ? Json(gate::culprit_names.at(static_cast<std::size_t>(*culprit))) : Json()},
            {"error", or_null(comparison.error)},
            {"learned", comparison.learned},
            {"created_at", comparison.created_at},
            {"host", comparison.host},
            {"baseline_reports", comparison.baseline_reports},
            {"matching_reports", comparison.matching_reports},
            {"candidate_reports", comparison.candidate_reports},
            {"allowed", Json::array()},
            {"mismatches", comparison.mismatches},
            {"lost_hardware", comparison.lost_hardware},
            {"record_again", Json::array()},
            {"differences", Json::array()},
            {"notes", comparison.notes},
            {"findings", findings_to_json(comparison.findings)},
            {"results", Json::array()}};
  for (const Quantity& result : comparison.record_again)
    json["record_again"].push_back(result.id.text());
  for (const gate::Verdict verdict : comparison.allowed)
    json["allowed"].push_back(name_of(verdict));
  for (const auto& [what, was, is] : comparison.differences) {
    json["differences"].push_back({{"what", what}, {"baseline", was}, {"candidate", is}});
  }
  for (const words::ResultVerdict& judged : comparison.results)
    json["results"].push_back(result_verdict_to_json(judged));
  return json;
}

}  // namespace cubeprobe::formats
