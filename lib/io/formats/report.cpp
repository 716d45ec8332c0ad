#include "lib/io/formats/report.hpp"

#include <algorithm>
#include <set>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/error.hpp"
#include "lib/io/formats/platform.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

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
    if (texts && json.is_array())
      config[member.key()] = read_as<std::vector<std::string>>(value, Plain{});
    if (texts && json.is_object()) config[member.key()] = value.texts_by_key();
  }
  return config;
}

void config_options(const Archive& json, EffectiveConfig& config) {
  if (json.reading()) {
    config = read_config(json.source());
  } else {
    json.target() = config_to_json(config);
  }
}

void backend_fields(const Archive& json, FailedBackend& backend) {
  json.required("name", backend.name);
  json.required("reason", backend.reason);
  json.optional("driver_problem", backend.driver_problem);
}

// Refuses an object whose id is among those that its list has had.
void expect_new_id(const Archive& json, std::set<std::string>& ids) {
  if (json.writing()) return;
  const JsonField id = json.source()["id"];
  if (!ids.insert(id.text()).second) id.reject("unique");
}

void report_fields(const Archive& json, Report& report) {
  const Trust trust(report);
  std::set<std::string> ids;
  const auto one_device = [&](const Archive& each, DeviceReport& device) {
    device_fields(each, device);
    expect_new_id(each, ids);
  };
  const auto one_result = [&](const Archive& each, Result& result) {
    result_fields(each, result, trust);
    expect_new_id(each, ids);
  };
  auto method = static_cast<unsigned>(report.method);

  json.derived("schema_version", unsigned{report_schema_version});
  json.optional("tool.version", report.version);
  json.required("tool.method_version", method);
  json.optional("tool.compiler", report.compiler);
  json.optional("tool.libraries", report.libraries);
  json.required("created_at", report.created_at, timestamp);
  json.required("host", report.host);
  json.optional("labels", report.labels);
  json.optional("seconds.setup", report.setup_time);
  json.optional("seconds.search", report.search_time);
  json.optional("seconds.measure", report.measure_time);
  json.optional("config", report.config, config_options);
  if (json.writing()) json.derived("findings", health::findings_of(report), finding_fields);
  json.required("devices", report.devices, one_device)
      .expect(!report.devices.empty(), "a list of one device or more");
  json.optional("backends", report.backends, backend_fields);
  ids.clear();
  json.required("results", report.results, one_result);
  ids.clear();
  json.optional("yardsticks", report.yardsticks, one_result);
  report.method = static_cast<int>(method);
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
  auto read = read_as<Report>(report, report_fields);
  doubt_unfinished_soaks(read);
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
  return written(report, report_fields);
}

}  // namespace cubeprobe::formats
