#include "lib/io/formats/result.hpp"

#include <algorithm>

#include "lib/io/formats/charts.hpp"
#include "lib/io/formats/migration.hpp"

namespace cubeprobe::formats {
namespace {

enum class StoredFailure { wrong_result, unavailable };
constexpr std::array<std::string_view, 2> failure_names{"wrong-result", "unavailable"};

void description_fields(const Archive& json, Description& description) {
  json.optional("kind", description.kind, OneOf{result_kind_names, true});
  json.nullable("title", description.title);
  json.nullable("table", description.table);
  json.nullable("group", description.group);
  json.nullable("row", description.row);
  json.nullable("column", description.column);
  json.nullable("chart", description.chart);
  json.nullable("roof", description.roof);
  json.nullable("legend", description.legend);
  json.optional("headline", description.headline);
  json.optional("subject", description.subject, OneOf{subject_names, true});
  json.optional("named_by_case", description.named_by_case);
}

Cause cause_of(Status status, std::optional<StoredFailure> failure, bool obstructed) {
  if (status == Status::skipped) return obstructed ? Cause::withheld : Cause::not_applicable;
  if (failure == StoredFailure::wrong_result) return Cause::wrong_result;
  return obstructed ? Cause::refused : Cause::device_error;
}

// A file spreads a Cause over three fields. Reading a measured result gives it empty figures.
void outcome_fields(const Archive& json, Result& result) {
  Status status = result.status();
  std::string reason = result.reason();
  std::optional<StoredFailure> failure = result.has_cause(Cause::wrong_result)
                                             ? StoredFailure::wrong_result
                                             : StoredFailure::unavailable;
  bool obstructed =
      json.writing() && result.no_figure() != nullptr && result.no_figure()->obstructed();
  json.required("status", status, OneOf{status_names});
  json.nullable("reason", reason);
  json.only_if(status == Status::failed).optional("failure", failure, OneOf{failure_names});
  json.optional("obstructed", obstructed);
  if (json.writing()) return;
  if (status == Status::ok) {
    result.outcome = Figures{.source = Source::search};
  } else {
    result.outcome = NoFigure{cause_of(status, failure, obstructed), reason};
  }
}

void worker_fields(const Archive& json, Point& point) {
  json.optional("workers", point.workers);
  json.optional("cpus", point.cpus);
  json.optional("variant", point.variant);
}

void point_fields(const Archive& json, Point& point) {
  worker_fields(json, point);
  json.required("value", point.value, positive);
}

void shape_fields(const Archive& json, Point& shape) {
  point_fields(json, shape);
  if (json.writing()) json.target().erase("cpus");  // They would be most of a large machine's file.
}

void configuration_fields(const Archive& json, Figures& figures) {
  json.optional("source", figures.source, OneOf{source_names});
  worker_fields(json, figures.fastest);
  json.optional("provisional", figures.provisional);
}

void saturation_fields(const Archive& json, Scaling& scaling) {
  if (json.reading()) scaling.saturating = {};
  json.optional("reached", scaling.saturation_reached);
  point_fields(json, scaling.saturating);
}

void core_fields(const Archive& json, CoreFigures& cores, double total) {
  std::vector<CpuId> cpus;
  std::vector<double> values;
  for (const auto& [cpu, value] : cores.rates) {
    cpus.push_back(cpu);
    values.push_back(value);
  }
  json.required("clock_hz", cores.clock_hz, positive);
  if (json.writing()) json.derived("per_cycle", cores.per_cycle(total));
  json.optional("cpus", cpus);
  json.optional("values", values, positive)
      .expect(!cpus.empty() && values.size() == cpus.size(), "one for each CPU");
  cores.rates.clear();
  for (std::size_t at = 0; at < cpus.size(); ++at) cores.rates.push_back({cpus[at], values[at]});
}

// The rates that a figure is set against.
void ceiling_fields(const Archive& json, Figures& figures) {
  const auto rate_fields = [&](const Archive& ceiling, std::optional<double>& rate) {
    ceiling.optional("value", rate, positive);
    if (rate) ceiling.derived("share", figures.value() / *rate);
  };
  json.nullable("read_ceiling", figures.read_ceiling, rate_fields);
  json.nullable("bus", figures.bus_rate, [&](const Archive& bus, std::optional<double>& rate) {
    rate_fields(bus, rate);
    bus.optional("suspect", figures.above_bus);
  });
  json.optional("cores", figures.cores, [&](const Archive& each, CoreFigures& cores) {
    core_fields(each, cores, figures.value());
  });
}

void load_fields(const Archive& json, Load& load) {
  json.required("other_cpus", load.other_cpus);
  json.required("on_worker_cores", load.on_worker_cores);
  json.required("stolen_share", load.stolen_share);
  json.required("preempted_share", load.preempted_share);
  json.optional("through", load.through, OneOf{interference_names});
}

void placed_value_fields(const Archive& json, PlacedValue& other) {
  json.required("host_placement", other.placement, host_placement_fields);
  json.required("value", other.value, positive);
  json.required("peak", other.peak, positive);
}

void measurement_fields(const Archive& json, Figures& figures) {
  const auto doubt_flag = [&](std::string_view key, Doubt doubt) {
    bool is_set = figures.doubts.has(doubt);
    json.optional(key, is_set);
    if (is_set) figures.doubts.add(doubt);
  };
  std::string stopped = figures.sampling.settled ? "settled" : "budget";
  json.nullable("samples", figures.sampling.count);
  json.optional("seconds", figures.sampling.span);
  json.optional("stopped", stopped);
  doubt_flag("busy", Doubt::busy);
  doubt_flag("throttled", Doubt::throttled);
  doubt_flag("moved", Doubt::moved);
  json.optional("load", figures.load, load_fields);
  json.optional("host_placement", figures.host_placement, host_placement_fields);
  json.optional("in_other_placements", figures.in_other_placements, placed_value_fields);
  json.optional("huge_page_share", figures.pages.huge);
  json.optional("remote_share", figures.pages.remote);
  figures.sampling.settled = stopped == "settled";
}

// A file gives a result that was not searched its one configuration as `saturation` and `shapes`.
bool shows_search(const Scaling& scaling, const Point& fastest) {
  return scaling.shapes.size() > 1 || scaling.shapes.front().value != fastest.value ||
         scaling.saturating != fastest || scaling.saturation_reached || scaling.ordinary_stores ||
         scaling.plain_loop;
}

// Fills in what follows from the fields that were read.
void complete(const JsonField& saved, Result& result, Scaling scaling) {
  migrate(saved, result);
  result.description = with_defaults(std::move(result.description), result.id);
  Figures* const figures = result.figures();
  if (figures == nullptr) return;
  if (scaling.shapes.empty()) scaling.shapes = {figures->fastest};
  if (shows_search(scaling, figures->fastest)) figures->scaling = std::move(scaling);
  if (!has_nominal_sample(result)) figures->doubts.add(evident_doubts(*figures));
}

std::vector<Doubt> listed(Doubts doubts) {
  std::vector<Doubt> list;
  for (const Doubt doubt : all_doubts) {
    if (doubts.has(doubt)) list.push_back(doubt);
  }
  return list;
}

}  // namespace

void host_placement_fields(const Archive& json, HostPlacement& placement) {
  json.required("latency", placement.latency).expect(placement.latency > Seconds{}, "above 0");
  json.optional("shares_cores", placement.shares_cores);
}

void id_text(const Archive& json, ResultId& id) {
  std::string text = id.text();
  json.transfer(text);
  json.expect(std::ranges::count(text, '/') == 2, "device/probe/case");
  const std::size_t first = text.find('/');
  const std::size_t last = text.rfind('/');
  id = {text.substr(0, first), text.substr(first + 1, last - first - 1), text.substr(last + 1)};
}

void result_fields(const Archive& json, Result& result, const Trust& trust) {
  json.required("id", result.id, id_text);
  json.optional("version", result.version).expect(result.version > 0, "at least 1");
  json.optional("description", result.description, description_fields);
  outcome_fields(json, result);
  json.optional("core_bound", result.core_bound);
  json.required("unit", result.unit);
  if (json.reading()) result.higher_is_better = Result{.unit = result.unit}.higher_is_better;
  json.optional("higher_is_better", result.higher_is_better);

  const bool is_measured = result.figures() != nullptr;
  const Archive measured = json.only_if(is_measured);
  Figures none;
  Figures& figures = is_measured ? *result.figures() : none;
  if (json.writing()) figures.sampling.peak = figures.peak();
  measured.required("value", figures.fastest.value, positive);
  measured.optional("peak", figures.sampling.peak, positive);
  measured.optional("spread", figures.sampling.spread);
  bool verified = is_measured;
  json.optional("verified", verified)
      .expect(verified || !is_measured, "true for a result that is ok");
  json.optional("footprint_bytes", result.footprint_bytes);
  json.optional("exceeds_cache", result.exceeds_cache);
  measured.optional("configuration", figures, configuration_fields);

  Scaling scaling = figures.scaling.value_or(Scaling{.saturating = figures.fastest});
  if (is_measured && !figures.scaling) scaling.shapes = {figures.fastest};
  measured.optional("saturation", scaling, saturation_fields);
  measured.optional("ordinary_stores", scaling.ordinary_stores, point_fields);
  measured.optional("plain_loop", scaling.plain_loop, point_fields);
  ceiling_fields(measured, figures);
  json.optional("shapes", scaling.shapes, shape_fields);
  measured.optional("measurement", figures, measurement_fields);
  measured.derived("doubts", listed(trust.doubts_of(result)), OneOf{doubt_names});
  json.optional("warnings", result.warnings);
  charts_fields(measured, figures.charts);
  if (json.reading()) complete(json.source(), result, std::move(scaling));
}

}  // namespace cubeprobe::formats
