#include "lib/io/formats/report.hpp"

#include <set>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/error.hpp"
#include "lib/io/formats/platform.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

std::vector<Result> read_results(const std::vector<JsonField>& saved) {
  std::vector<Result> results;
  std::set<ResultId> ids;
  for (const JsonField& each : saved) {
    results.push_back(read_result(each));
    if (!ids.insert(results.back().id).second) each["id"].reject("unique");
  }
  return results;
}

// Skips a value of a type that no option has, since a later version must have written it.
EffectiveConfig read_config(const JsonField& saved) {
  if (saved.given() && !saved.json().is_object()) saved.reject("an object");
  EffectiveConfig config;
  for (const auto& member : saved.json().items()) {
    const Json& json = member.value();
    const JsonField value = saved[member.key()];
    const bool texts = json.is_structured() &&
                       std::ranges::all_of(json, [](const Json& item) { return item.is_string(); });
    if (json.is_string()) config[member.key()] = value.text();
    if (json.is_number_unsigned()) config[member.key()] = value.count();
    if (texts && json.is_array()) config[member.key()] = value.texts();
    if (texts && json.is_object()) config[member.key()] = value.texts_by_key();
  }
  return config;
}

}  // namespace

void require_known_schema(const JsonField& document) {
  if (!document.json().is_object() || !document["schema_version"].given()) {
    throw UsageError("it is not a report of cubeprobe's: it has no schema_version");
  }
  const JsonField version = document["schema_version"];
  if (version.count() > report_schema_version) {
    throw UsageError("its schema_version is {}, and this cubeprobe reads {}; use a newer cubeprobe",
                     version.count(), report_schema_version);
  }
  if (version.count() == 0) version.reject("at least 1");
}

Report read_report(const JsonField& report) {
  require_known_schema(report);
  if (!report["results"].given()) throw UsageError("it is not a report: it has no results");
  const JsonField tool = report["tool"];
  const auto seconds = [&](const char* stage) {
    return Seconds(report["seconds"][stage].maybe(&JsonField::number).value_or(0));
  };
  Report read{.version = tool["version"].text_or_empty(),
              .method = static_cast<int>(tool["method_version"].id()),
              .compiler = tool["compiler"].text_or_empty(),
              .libraries = tool["libraries"].texts_by_key(),
              .created_at = report["created_at"].timestamp(),
              .host = report["host"].text(),
              .labels = report["labels"].texts_by_key(),
              .setup_time = seconds("setup"),
              .search_time = seconds("search"),
              .measure_time = seconds("measure"),
              .config = read_config(report["config"]),
              .results = read_results(report["results"].required_items()),
              .yardsticks = read_results(report["yardsticks"].items())};
  for (const JsonField& device : report["devices"].required_items()) {
    if (find_device(read, device["id"].text()) != nullptr) device["id"].reject("unique");
    read.devices.push_back(read_device(device));
  }
  for (const JsonField& backend : report["backends"].items()) {
    read.backends.push_back({backend["name"].text(), backend["reason"].text(),
                             backend["driver_problem"].flag_or(false)});
  }
  if (read.devices.empty()) report["devices"].reject("a list of one device or more");
  for (Result& result : read.results) {
    if (Figures* const figures = result.figures(); figures != nullptr && unfinished_length(read))
      figures->doubts.add(Doubt::cut_short);
  }
  return read;
}

Json config_to_json(const EffectiveConfig& config) {
  Json json = Json::object();
  for (const auto& [key, value] : config) {
    json[key] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  return json;
}

Json report_to_json(const Report& report) {
  Json json = {{"schema_version", report_schema_version},
               {"tool",
                {{"version", report.version},
                 {"method_version", report.method},
                 {"compiler", report.compiler},
                 {"libraries", report.libraries}}},
               {"created_at", report.created_at},
               {"host", report.host},
               {"labels", report.labels},
               {"seconds",
                {{"setup", report.setup_time.count()},
                 {"search", report.search_time.count()},
                 {"measure", report.measure_time.count()}}},
               {"config", config_to_json(report.config)},
               {"findings", findings_to_json(health::findings_of(report))},
               {"devices", Json::array()},
               {"backends", Json::array()},
               {"results", Json::array()},
               {"yardsticks", Json::array()}};
  for (const DeviceReport& device : report.devices)
    json["devices"].push_back(device_to_json(device));
  for (const auto& [name, reason, driver_problem] : report.backends)
    json["backends"].push_back(
        {{"name", name}, {"reason", reason}, {"driver_problem", driver_problem}});
  for (const Result& result : report.results) json["results"].push_back(result_to_json(result));
  for (const Result& result : report.yardsticks)
    json["yardsticks"].push_back(result_to_json(result));
  return json;
}

}  // namespace cubeprobe::formats
