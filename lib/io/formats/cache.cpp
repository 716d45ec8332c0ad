#include "lib/io/formats/cache.hpp"

#include "lib/base/error.hpp"
#include "lib/io/formats/charts.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

// `cpus` is the number of usable CPUs, which a file's workers and positions must lie within.
void cached_point_fields(const Archive& json, CachedPoint& point, std::size_t cpus) {
  json.required("workers", point.workers)
      .expect(point.workers > 0 && point.workers <= cpus, fmt::format("1 to {}", cpus));
  json.required("variant", point.variant);
  json.required("value", point.value, positive);
  if (json.writing() && point.positions.empty()) return;
  json.optional("positions", point.positions, [&](const Archive& each, std::size_t& position) {
    each.transfer(position);
    each.expect(position < cpus, fmt::format("less than {}", cpus));
  });
}

void entry_fields(const Archive& json, CacheEntry& entry, std::size_t cpus) {
  const auto point = [&](const Archive& each, CachedPoint& cached) {
    cached_point_fields(each, cached, cpus);
  };
  json.optional("version", entry.version);
  json.required("fastest", entry.fastest, point);
  json.required("saturating", entry.saturating, point);
  json.required("saturation_reached", entry.saturation_reached);
  json.optional("ordinary_stores", entry.ordinary_stores, point);
  json.optional("plain_loop", entry.plain_loop, point);
  json.required("shapes", entry.shapes, point);
  json.optional("series", entry.series, series_fields);
  json.optional("best", entry.best, positive);
  json.optional("host_placement", entry.host_placement, host_placement_fields);
  json.required("unit", entry.unit);
  json.required("footprint_bytes", entry.footprint_bytes);
  json.required("exceeds_cache", entry.circumstances.exceeds_cache);
  json.nullable("power_source", entry.circumstances.power_source);
  json.nullable("governor", entry.circumstances.governor);
  json.required("provisional", entry.provisional);
  json.required("found_at", entry.found_at);
  json.required("measured_at", entry.measured_at);
}

void program_fields(const Archive& json, TunedProgram& program, std::size_t cpus) {
  json.nullable("threads", program.setting.threads)
      .expect(program.setting.threads <= cpus, fmt::format("at most {}", cpus));
  json.required("layout", program.setting.layout, OneOf{cpu_layout_names});
  json.required("interleaved", program.setting.interleaved);
  json.required("huge_pages", program.setting.huge_pages);
  json.required("gain", program.gain);
  json.required("tuned_at", program.tuned_at, timestamp);
}

}  // namespace

Json program_to_json(const TunedProgram& program) {
  return written(program, [](const Archive& json, TunedProgram& copy) {
    program_fields(json, copy, /*cpus=*/0);  // Only reading checks them.
  });
}

TunedPrograms programs_from_json(const Json& document, std::size_t cpus) {
  const JsonField saved = JsonField(document)["programs"];
  if (saved.given() && !saved.json().is_object()) saved.reject("an object");
  TunedPrograms programs;
  for (const auto& [name, program] : saved.json().items())
    program_fields(Archive(JsonField(program, name)), programs[name], cpus);
  return programs;
}

Json empty_cache_document(const std::string& id, const std::string& name,
                          const std::string& fingerprint) {
  return {{"schema_version", cache_schema_version},
          {"device", {{"id", id}, {"name", name}, {"fingerprint", fingerprint}}},
          {"entries", Json::object()}};
}

Json entry_to_json(const CacheEntry& entry) {
  return written(entry, [](const Archive& json, CacheEntry& copy) {
    entry_fields(json, copy, /*cpus=*/0);  // Only reading checks them.
  });
}

bool from_newer_version(const Json& document) {
  const auto version = document.find("schema_version");
  return version != document.end() && version->is_number() && *version > cache_schema_version;
}

Calibration calibration_from_json(const Json& document, std::size_t cpus, const std::string& gpu) {
  const JsonField root(document);
  if (root["schema_version"].count() != cache_schema_version) root["schema_version"].reject("1");
  const JsonField entries = root["entries"];
  if (!entries.json().is_object()) entries.reject("an object");
  Calibration calibration;
  for (const auto& [key, entry] : entries.json().items()) {
    const Json id = gpu.empty() ? key : fmt::format("{}/{}", gpu, key);
    entry_fields(Archive(JsonField(entry, key)),
                 calibration[read_as<ResultId>(JsonField(id, "an entry's key"), id_text)], cpus);
  }
  return calibration;
}

}  // namespace cubeprobe::formats
