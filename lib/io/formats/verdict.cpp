#include "lib/io/formats/verdict.hpp"

#include "lib/io/formats/platform.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

gate::ResultVerdict read_result_verdict(const JsonField& saved) {
  gate::ResultVerdict judged{.id = read_result_id(saved["id"]),
                             .unit = saved["unit"].text(),
                             .verdict = saved["verdict"].one_of<gate::Verdict>(gate::verdict_names),
                             .reason = saved["reason"].text_or_empty(),
                             .threshold = saved["threshold"].number(),
                             .floor = saved["floor"].maybe(&JsonField::positive),
                             .gain = saved["gain"].flag_or(false)};
  if (!saved["change"].given()) {
    judged.value = saved["value"].maybe(&JsonField::positive);
    return judged;
  }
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

Json result_verdict_to_json(const gate::ResultVerdict& judged) {
  const gate::Change change = judged.change.value_or(gate::Change{.baseline = 1});
  const auto known = [&](Json value) { return judged.change ? std::move(value) : Json(); };
  return {{"id", judged.id},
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

gate::Comparison read_verdict(const JsonField& verdict) {
  gate::Comparison comparison{.created_at = verdict["created_at"].timestamp(),
                              .host = verdict["host"].text(),
                              .baseline_reports = verdict["baseline_reports"].count(),
                              .matching_reports = verdict["matching_reports"].count(),
                              .candidate_reports = verdict["candidate_reports"].count(),
                              .mismatches = verdict["mismatches"].texts(),
                              .lost_hardware = verdict["lost_hardware"].texts(),
                              .notes = verdict["notes"].texts(),
                              .findings = read_findings(verdict["findings"]),
                              .error = verdict["error"].text_or_empty(),
                              .learned = verdict["learned"].flag_or(false)};
  if (const JsonField cause = verdict["cause"]; cause.given())
    comparison.blame = {cause.one_of<gate::Cause>(gate::cause_names), verdict["summary"].text()};
  for (const JsonField& id : verdict["record_again"].items()) {
    comparison.record_again.push_back(read_result_id(id));
  }
  for (const JsonField& each : verdict["results"].required_items()) {
    comparison.results.push_back(read_result_verdict(each));
  }
  for (const JsonField& each : verdict["differences"].items()) {
    comparison.differences.push_back(
        {each["what"].text(), each["baseline"].text(), each["candidate"].text()});
  }
  for (const JsonField& each : verdict["allowed"].items()) {
    comparison.allowed.insert(each.one_of<gate::Verdict>(gate::verdict_names));
  }
  return comparison;
}

Json comparison_to_json(const gate::Comparison& comparison) {
  const auto& blame = comparison.blame;
  Json json{{"verdict", name_of(comparison.verdict())},
            {"summary", comparison.summary()},
            {"cause",
             blame ? Json(gate::cause_names.at(static_cast<std::size_t>(blame->cause))) : Json()},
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
            {"record_again", comparison.record_again},
            {"differences", Json::array()},
            {"notes", comparison.notes},
            {"findings", findings_to_json(comparison.findings)},
            {"results", Json::array()}};
  for (const gate::Verdict verdict : comparison.allowed)
    json["allowed"].push_back(name_of(verdict));
  for (const auto& [what, was, is] : comparison.differences) {
    json["differences"].push_back({{"what", what}, {"baseline", was}, {"candidate", is}});
  }
  for (const gate::ResultVerdict& judged : comparison.results)
    json["results"].push_back(result_verdict_to_json(judged));
  return json;
}

}  // namespace cubeprobe::formats
