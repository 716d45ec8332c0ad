#include "lib/io/formats/result.hpp"

#include "lib/base/text.hpp"
#include "lib/io/formats/charts.hpp"
#include "lib/io/formats/format_1.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe::formats {
namespace {

constexpr std::array<std::string_view, 2> failure_names{"wrong-result", "unavailable"};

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
  json["value"] = figures.value();
  json["peak"] = figures.peak();
  json["spread"] = or_null(figures.sampling.spread);
  json["verified"] = true;
  json["configuration"] = {{"source", name_of(figures.source)},
                           {"workers", figures.fastest.workers},
                           {"cpus", figures.fastest.cpus},
                           {"variant", figures.fastest.variant},
                           {"provisional", figures.provisional}};
  json["saturation"] = {{"reached", figures.saturation_reached()}};
  json["saturation"].update(point_to_json(figures.saturating()));
  if (figures.ordinary_stores())
    json["ordinary_stores"] = point_to_json(*figures.ordinary_stores());
  if (figures.plain_loop()) json["plain_loop"] = point_to_json(*figures.plain_loop());
  if (const auto ceiling = figures.read_ceiling) {
    json["read_ceiling"] = {{"value", *ceiling}, {"share", figures.value() / *ceiling}};
  }
  if (const auto bus = figures.bus_rate) {
    const double share = figures.value() / *bus;
    json["bus"] = {{"value", *bus}, {"share", share}, {"suspect", figures.above_bus}};
  }
  if (figures.cores) json["cores"] = cores_to_json(*figures.cores, figures.value());
  for (const Point& shape : figures.shapes()) {
    json["shapes"].push_back(point_to_json(shape));
    json["shapes"].back().erase("cpus");
  }
  json["measurement"] = {{"samples", figures.sampling.count},
                         {"seconds", figures.sampling.span.count()},
                         {"stopped", figures.sampling.settled ? "settled" : "budget"},
                         {"busy", figures.doubts.has(Doubt::busy)},
                         {"throttled", figures.doubts.has(Doubt::throttled)},
                         {"load", figures.load ? load_to_json(*figures.load) : Json()},
                         {"huge_page_share", or_null(figures.pages.huge)},
                         {"remote_share", or_null(figures.pages.remote)}};
}

Json description_to_json(const Description& description) {
  Json json{{"kind", result_kind_names.at(static_cast<std::size_t>(description.kind))}};
  for (const auto& [key, member] : description_texts) json[key] = or_null(description.*member);
  json["headline"] = description.headline;
  json["subject"] = subject_names.at(static_cast<std::size_t>(description.subject));
  json["named_by_case"] = description.named_by_case;
  return json;
}

// An unknown kind, from a later release, is read as `other`.
Description read_description(const JsonField& saved, const ResultId& id) {
  const Description older = description_in_format_1(id);
  if (!saved.given()) return older;
  const auto* const kind = std::ranges::find(result_kind_names, saved["kind"].text_or_empty());
  Description description{.subject = older.subject,
                          .headline = saved["headline"].flag_or(false),
                          .named_by_case = saved["named_by_case"].flag_or(older.named_by_case)};
  if (saved["subject"].given()) {
    const auto* const subject = std::ranges::find(subject_names, saved["subject"].text());
    description.subject = subject == subject_names.end()
                              ? Subject::other
                              : static_cast<Subject>(subject - subject_names.begin());
  }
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
  Figures figures{
      .fastest = read_point(configuration, value),
      .source = Source::search,
      .provisional = configuration["provisional"].flag_or(false),
      .sampling = {measurement["samples"].count_or_zero(),
                   Seconds(measurement["seconds"].maybe(&JsonField::number).value_or(0)),
                   result["peak"].maybe(&JsonField::positive),
                   result["spread"].maybe(&JsonField::number),
                   measurement["stopped"].text_or_empty() == "settled"},
      .pages = {measurement["huge_page_share"].maybe(&JsonField::number),
                measurement["remote_share"].maybe(&JsonField::number)},
      .read_ceiling = result["read_ceiling"]["value"].maybe(&JsonField::positive),
      .bus_rate = result["bus"]["value"].maybe(&JsonField::positive),
      .above_bus = result["bus"]["suspect"].flag_or(false),
      .charts = read_charts(result)};
  if (measurement["busy"].flag_or(false)) figures.doubts.add(Doubt::busy);
  if (measurement["throttled"].flag_or(false)) figures.doubts.add(Doubt::throttled);
  if (const JsonField load = measurement["load"]; load.given()) figures.load = read_load(load);
  if (result["cores"].given()) figures.cores = read_cores(result["cores"]);
  if (const JsonField source = configuration["source"]; source.given()) {
    figures.source = source.one_of<Source>(source_names);
  }
  Scaling scaling{.saturating = saturation.given() ? read_point(saturation) : figures.fastest,
                  .saturation_reached = saturation["reached"].flag_or(false)};
  if (const JsonField stores = result["ordinary_stores"]; stores.given())
    scaling.ordinary_stores = read_point(stores);
  if (const JsonField plain = result["plain_loop"]; plain.given())
    scaling.plain_loop = read_point(plain);
  for (const JsonField& shape : result["shapes"].items())
    scaling.shapes.push_back(read_point(shape));
  if (scaling.shapes.empty()) scaling.shapes = {figures.fastest};
  // A file repeats the one configuration of a result that was not searched.
  const bool searched = scaling.shapes.size() > 1 || scaling.shapes.front().value != value ||
                        scaling.saturating != figures.fastest || scaling.saturation_reached ||
                        scaling.ordinary_stores || scaling.plain_loop;
  if (searched) figures.scaling = std::move(scaling);
  return figures;
}

NoFigure read_no_figure(const JsonField& saved, Status status) {
  const std::string reason = saved["reason"].text_or_empty();
  const bool obstructed = saved["obstructed"].flag_or(false);
  if (status == Status::skipped)
    return {obstructed ? Cause::withheld : Cause::not_applicable, reason};
  const bool wrong = saved["failure"].given()
                         ? saved["failure"].one_of<std::size_t>(failure_names) == 0
                         : is_wrong_result_in_format_1(reason);
  if (wrong) return {Cause::wrong_result, reason};
  return {obstructed ? Cause::refused : Cause::device_error, reason};
}

}  // namespace

Json result_to_json(const Result& result) {
  Json json = {
      {"id", result.id.text()},
      {"version", result.version},
      {"description", description_to_json(result.description)},
      {"status", name_of(result.status())},
      {"reason", or_null(result.reason())},
      {"failure", result.status() == Status::failed
                      ? Json(failure_names.at(result.has_cause(Cause::wrong_result) ? 0 : 1))
                      : Json()},
      {"obstructed", result.no_figure() != nullptr && result.no_figure()->obstructed()},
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
  if (result.figures()) add_figures(json, *result.figures());
  json.update(charts_to_json(result.figures() ? result.figures()->charts : Charts{}));
  return json;
}

ResultId read_result_id(const JsonField& saved) {
  const std::string text = saved.text();
  if (std::ranges::count(text, '/') != 2) saved.reject("device/probe/case");
  const std::size_t first = text.find('/');
  const std::size_t last = text.rfind('/');
  return {text.substr(0, first), text.substr(first + 1, last - first - 1), text.substr(last + 1)};
}

Result read_result(const JsonField& saved) {
  Result result{.id = read_result_id(saved["id"]),
                .unit = saved["unit"].text(),
                .version = saved["version"].maybe(&JsonField::id).value_or(1),
                .core_bound = saved["core_bound"].flag_or(false),
                .footprint_bytes = saved["footprint_bytes"].count_or_zero(),
                .exceeds_cache = saved["exceeds_cache"].flag_or(false),
                .warnings = saved["warnings"].texts()};
  if (result.version == 0) saved["version"].reject("at least 1");
  result.higher_is_better = saved["higher_is_better"].flag_or(result.higher_is_better);
  result.description = with_defaults(read_description(saved["description"], result.id), result.id);
  if (const auto status = saved["status"].one_of<Status>(status_names); status != Status::ok) {
    result.outcome = read_no_figure(saved, status);
    return result;
  }
  if (!saved["verified"].flag_or(true)) saved["verified"].reject("true for a result that is ok");
  Figures figures = read_figures(saved);
  // The user's benchmark is timed once in each run, which the second release saved as one sample.
  if (result.id.is_users()) figures.sampling.count = 0;
  figures.doubts.add(evident_doubts(figures));
  result.outcome = std::move(figures);
  return result;
}

}  // namespace cubeprobe::formats
