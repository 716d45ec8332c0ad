#include "lib/io/formats/result.hpp"

#include "lib/base/text.hpp"
#include "lib/io/formats/charts.hpp"
#include "lib/io/formats/format_1.hpp"

namespace cubeprobe::formats {
namespace {

constexpr std::array description_texts{
    std::pair("title", &Description::title),   std::pair("table", &Description::table),
    std::pair("group", &Description::group),   std::pair("row", &Description::row),
    std::pair("column", &Description::column), std::pair("chart", &Description::chart),
    std::pair("roof", &Description::roof),     std::pair("legend", &Description::legend)};

Json point_to_json(const Point& point) {
  return {{"workers", point.workers},
          {"cpus", point.cpus},
          {"variant", point.variant},
          {"value", point.value}};
}

Json load_to_json(const Load& load) {
  return {{"other_cpus", load.other_cpus},
          {"on_worker_cores", load.on_worker_cores},
          {"stolen_share", load.stolen_share},
          {"preempted_share", load.preempted_share},
          {"through", load.through ? Json(name_of(*load.through)) : Json()}};
}

Json cores_to_json(const CoreFigures& cores, double total) {
  Json json{{"clock_hz", cores.clock_hz}, {"per_cycle", cores.per_cycle(total)}};
  for (const auto& [cpu, value] : cores.rates) {
    json["cpus"].push_back(cpu);
    json["values"].push_back(value);
  }
  return json;
}

CoreFigures read_cores(const JsonField& saved) {
  CoreFigures cores{saved["clock_hz"].positive()};
  const std::vector<CpuId> cpus = saved["cpus"].ids();
  const std::vector<JsonField> values = saved["values"].items();
  if (cpus.empty() || values.size() != cpus.size()) saved["values"].reject("one for each CPU");
  for (std::size_t at = 0; at < cpus.size(); ++at)
    cores.rates.push_back({cpus[at], values[at].positive()});
  return cores;
}

void add_figures(Json& json, const Figures& figures) {
  json["value"] = figures.fastest.value;
  json["peak"] = figures.peak;
  json["spread"] = or_null(figures.spread);
  json["verified"] = true;
  json["configuration"] = {{"source", name_of(figures.source)},
                           {"workers", figures.fastest.workers},
                           {"cpus", figures.fastest.cpus},
                           {"variant", figures.fastest.variant},
                           {"provisional", figures.provisional}};
  json["saturation"] = {{"reached", figures.saturation_reached}};
  json["saturation"].update(point_to_json(figures.saturating));
  if (figures.ordinary_stores) json["ordinary_stores"] = point_to_json(*figures.ordinary_stores);
  if (figures.plain_loop) json["plain_loop"] = point_to_json(*figures.plain_loop);
  if (const auto ceiling = figures.read_ceiling) {
    json["read_ceiling"] = {{"value", *ceiling}, {"share", figures.fastest.value / *ceiling}};
  }
  if (const auto bus = figures.bus_rate) {
    const double share = figures.fastest.value / *bus;
    json["bus"] = {{"value", *bus}, {"share", share}, {"suspect", figures.above_bus}};
  }
  if (figures.cores) json["cores"] = cores_to_json(*figures.cores, figures.fastest.value);
  for (const Point& shape : figures.shapes) {
    json["shapes"].push_back(point_to_json(shape));
    json["shapes"].back().erase("cpus");
  }
  json["measurement"] = {{"samples", figures.samples},
                         {"seconds", figures.span.count()},
                         {"stopped", figures.settled ? "settled" : "budget"},
                         {"busy", figures.busy},
                         {"throttled", figures.throttled},
                         {"load", figures.load ? load_to_json(*figures.load) : Json()},
                         {"huge_page_share", or_null(figures.huge_page_share)},
                         {"remote_share", or_null(figures.remote_share)}};
}

Json description_to_json(const Description& description) {
  Json json{{"kind", result_kind_names.at(static_cast<std::size_t>(description.kind))}};
  for (const auto& [key, member] : description_texts) json[key] = or_null(description.*member);
  json["headline"] = description.headline;
  return json;
}

// An unknown kind, from a later release, is read as `other`.
Description read_description(const JsonField& saved) {
  const auto* const kind = std::ranges::find(result_kind_names, saved["kind"].text_or_empty());
  Description description{.headline = saved["headline"].flag_or(false)};
  if (kind != result_kind_names.end())
    description.kind = static_cast<ResultKind>(kind - result_kind_names.begin());
  for (const auto& [key, member] : description_texts)
    description.*member = saved[key].text_or_empty();
  return description;
}

Point read_point(const JsonField& point, double value) {
  return {point["cpus"].ids(), point["variant"].text_or_empty(), value,
          point["workers"].count_or_zero()};
}

Point read_point(const JsonField& point) {
  return read_point(point, point["value"].positive());
}

Load read_load(const JsonField& saved) {
  Load load{.other_cpus = saved["other_cpus"].number(),
            .on_worker_cores = saved["on_worker_cores"].number(),
            .stolen_share = saved["stolen_share"].number(),
            .preempted_share = saved["preempted_share"].number()};
  if (const JsonField through = saved["through"]; through.given()) {
    load.through = through.one_of<Interference>(interference_names);
  }
  return load;
}

Figures read_figures(const JsonField& result) {
  const double value = result["value"].positive();
  const JsonField configuration = result["configuration"];
  const JsonField saturation = result["saturation"];
  const JsonField measurement = result["measurement"];
  Figures figures{.fastest = read_point(configuration, value),
                  .peak = result["peak"].maybe(&JsonField::positive).value_or(value),
                  .spread = result["spread"].maybe(&JsonField::number),
                  .saturation_reached = saturation["reached"].flag_or(false),
                  .read_ceiling = result["read_ceiling"]["value"].maybe(&JsonField::positive),
                  .bus_rate = result["bus"]["value"].maybe(&JsonField::positive),
                  .above_bus = result["bus"]["suspect"].flag_or(false),
                  .charts = read_charts(result),
                  .samples = measurement["samples"].count_or_zero(),
                  .span = Seconds(measurement["seconds"].maybe(&JsonField::number).value_or(0)),
                  .settled = measurement["stopped"].text_or_empty() == "settled",
                  .provisional = configuration["provisional"].flag_or(false),
                  .busy = measurement["busy"].flag_or(false),
                  .throttled = measurement["throttled"].flag_or(false),
                  .huge_page_share = measurement["huge_page_share"].maybe(&JsonField::number),
                  .remote_share = measurement["remote_share"].maybe(&JsonField::number)};
  if (const JsonField load = measurement["load"]; load.given()) figures.load = read_load(load);
  if (result["cores"].given()) figures.cores = read_cores(result["cores"]);
  if (const JsonField source = configuration["source"]; source.given()) {
    figures.source = source.one_of<Source>(source_names);
  }
  figures.saturating = saturation.given() ? read_point(saturation) : figures.fastest;
  if (const JsonField stores = result["ordinary_stores"]; stores.given()) {
    figures.ordinary_stores = read_point(stores);
  }
  if (const JsonField plain = result["plain_loop"]; plain.given()) {
    figures.plain_loop = read_point(plain);
  }
  for (const JsonField& shape : result["shapes"].items())
    figures.shapes.push_back(read_point(shape));
  if (figures.shapes.empty()) figures.shapes = {figures.fastest};
  return figures;
}

}  // namespace

Json result_to_json(const Result& result) {
  Json json = {
      {"id", result.id},
      {"version", result.version},
      {"description", description_to_json(result.description)},
      {"status", name_of(result.status)},
      {"reason", or_null(result.reason)},
      {"failure",
       result.failure ? Json(failure_names.at(static_cast<std::size_t>(*result.failure))) : Json()},
      {"obstructed", result.obstructed},
      {"core_bound", result.core_bound},
      {"unit", result.unit},
      {"higher_is_better", result.higher_is_better},
      {"value", nullptr},
      {"peak", nullptr},
      {"spread", nullptr},
      {"verified", false},
      {"footprint_bytes", result.footprint_bytes},
      {"exceeds_cache", result.exceeds_cache},
      {"configuration", nullptr},
      {"saturation", nullptr},
      {"ordinary_stores", nullptr},
      {"plain_loop", nullptr},
      {"read_ceiling", nullptr},
      {"bus", nullptr},
      {"cores", nullptr},
      {"shapes", Json::array()},
      {"measurement", nullptr},
      {"warnings", result.warnings}};
  if (result.figures) add_figures(json, *result.figures);
  json.update(charts_to_json(result.figures ? result.figures->charts : Charts{}));
  return json;
}

std::string read_result_id(const JsonField& saved) {
  std::string id = saved.text();
  if (split(id, '/').size() != 3) saved.reject("device/probe/case");
  return id;
}

Result read_result(const JsonField& saved) {
  Result result{.id = read_result_id(saved["id"]),
                .status = saved["status"].one_of<Status>(status_names),
                .reason = saved["reason"].maybe(&JsonField::text),
                .unit = saved["unit"].text(),
                .footprint_bytes = saved["footprint_bytes"].count_or_zero(),
                .exceeds_cache = saved["exceeds_cache"].flag_or(false),
                .warnings = saved["warnings"].texts(),
                .version = saved["version"].maybe(&JsonField::id).value_or(1),
                .core_bound = saved["core_bound"].flag_or(false),
                .obstructed = saved["obstructed"].flag_or(false)};
  if (result.version == 0) saved["version"].reject("at least 1");
  result.higher_is_better = saved["higher_is_better"].flag_or(result.higher_is_better);
  const JsonField description = saved["description"];
  result.description = with_defaults(
      description.given() ? read_description(description) : description_in_format_1(result.id),
      result.id);
  if (result.status == Status::failed) {
    result.failure = saved["failure"].given() ? saved["failure"].one_of<Failure>(failure_names)
                                              : failure_in_format_1(result.reason.value_or(""));
  }
  if (result.status != Status::ok) return result;
  if (!saved["verified"].flag_or(true)) saved["verified"].reject("true for a result that is ok");
  result.figures = read_figures(saved);
  return result;
}

}  // namespace cubeprobe::formats
