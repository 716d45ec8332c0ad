#include "lib/io/formats/cache.hpp"

#include "lib/base/error.hpp"
#include "lib/io/formats/charts.hpp"
#include "lib/io/formats/result.hpp"

namespace cubeprobe::formats {
namespace {

Json point_to_json(const CachedPoint& point) {
  Json json{{"workers", point.workers}, {"variant", point.variant}, {"value", point.value}};
  if (!point.positions.empty()) json["positions"] = point.positions;
  return json;
}

CachedPoint read_cached_point(const JsonField& saved, std::size_t cpus) {
  CachedPoint point{saved["workers"].count(), saved["variant"].text(), saved["value"].positive()};
  if (point.workers == 0 || point.workers > cpus)
    saved["workers"].reject(fmt::format("1 to {}", cpus));
  for (const JsonField& position : saved["positions"].items()) {
    if (position.count() >= cpus) position.reject(fmt::format("less than {}", cpus));
    point.positions.push_back(position.count());
  }
  return point;
}

CacheEntry read_entry(const JsonField& saved, std::size_t cpus) {
  const auto point_if_given = [&](const JsonField& point) {
    return point.given() ? std::optional(read_cached_point(point, cpus)) : std::nullopt;
  };
  CacheEntry entry{
      .fastest = read_cached_point(saved["fastest"], cpus),
      .saturating = read_cached_point(saved["saturating"], cpus),
      .saturation_reached = saved["saturation_reached"].flag(),
      .ordinary_stores = point_if_given(saved["ordinary_stores"]),
      .unit = saved["unit"].text(),
      .footprint_bytes = saved["footprint_bytes"].count(),
      .circumstances = {saved["power_source"].text_or_empty(), saved["governor"].text_or_empty(),
                        saved["exceeds_cache"].flag()},
      .provisional = saved["provisional"].flag(),
      .found_at = saved["found_at"].text(),
      .measured_at = saved["measured_at"].text(),
      .plain_loop = point_if_given(saved["plain_loop"]),
      .version = saved["version"].maybe(&JsonField::id).value_or(1)};
  if (saved["series"].given()) entry.series = read_series(saved["series"]);
  for (const JsonField& shape : saved["shapes"].required_items())
    entry.shapes.push_back(read_cached_point(shape, cpus));
  return entry;
}

}  // namespace

Json empty_cache_document(const std::string& id, const std::string& name,
                          const std::string& fingerprint) {
  return {{"schema_version", cache_schema_version},
          {"device", {{"id", id}, {"name", name}, {"fingerprint", fingerprint}}},
          {"entries", Json::object()}};
}

Json entry_to_json(const CacheEntry& entry) {
  Json shapes = Json::array();
  for (const CachedPoint& shape : entry.shapes) shapes.push_back(point_to_json(shape));
  return {
      {"version", entry.version},
      {"fastest", point_to_json(entry.fastest)},
      {"saturating", point_to_json(entry.saturating)},
      {"saturation_reached", entry.saturation_reached},
      {"ordinary_stores", entry.ordinary_stores ? point_to_json(*entry.ordinary_stores) : Json()},
      {"plain_loop", entry.plain_loop ? point_to_json(*entry.plain_loop) : Json()},
      {"shapes", shapes},
      {"series", entry.series ? series_to_json(*entry.series) : Json()},
      {"unit", entry.unit},
      {"footprint_bytes", entry.footprint_bytes},
      {"exceeds_cache", entry.circumstances.exceeds_cache},
      {"power_source", or_null(entry.circumstances.power_source)},
      {"governor", or_null(entry.circumstances.governor)},
      {"provisional", entry.provisional},
      {"found_at", entry.found_at},
      {"measured_at", entry.measured_at}};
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
    const Json id = gpu.empty() ? key : gpu + "/" + key;
    calibration[read_result_id(JsonField(id, "an entry's key"))] =
        read_entry(JsonField(entry, key), cpus);
  }
  return calibration;
}

}  // namespace cubeprobe::formats
