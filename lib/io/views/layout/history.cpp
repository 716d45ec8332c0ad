// The lasting changes in many runs, and each result over time.
#include <algorithm>

#include "lib/analysis/observations/matching.hpp"
#include "lib/analysis/observations/table.hpp"
#include "lib/base/stats/steps.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/words/changes.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

double moment_of(const Report& report) {
  return static_cast<double>(parse_timestamp(report.created_at));
}

// A line at the run of each step, and a stretch over the runs of each gradual change.
std::vector<Boundary> step_boundaries(const ResultId& id, std::span<const HistoryStep> steps) {
  std::vector<Boundary> boundaries;
  for (std::size_t number = 1; const HistoryStep& step : steps) {
    if (const auto own = std::ranges::find(step.results, id, &ResultStep::id);
        own != step.results.end()) {
      Boundary boundary{fmt::format("{}: {}", number, format_change(own->after / own->before - 1)),
                        moment_of(*step.first_run)};
      if (!step.changes.empty()) boundary.name += " " + step.changes.front().what;
      if (step.last_run != nullptr) {
        boundary.name += " gradually";
        boundary.end = moment_of(*step.last_run);
      }
      boundaries.push_back(boundary);
    }
    ++number;
  }
  return boundaries;
}

// A curve for each host. `colours` numbers the hosts, so that they look the same in every chart.
Chart history_chart(const Observation& latest, const ObservationTable& history,
                    const std::map<std::string, std::size_t>& colours) {
  const bool told_apart = colours.size() <= plot_colours;
  Chart chart{.title = latest.name,
              .x = {"UTC", "", Spacing::dates,
                    Range{moment_of(*history.runs().front()->report),
                          moment_of(*history.runs().back()->report)}},
              .y = {"", latest.unit}};
  std::map<std::string, std::vector<Mark>> hosts;
  const cubeprobe::Column column = history.column(latest);
  const cubeprobe::Column usual = column.by_placement().front();
  for (std::size_t row = 0; const Entry& entry : column.entries) {
    const bool is_unusual = usual.entries[row++].standing == Standing::set_aside;
    if (!entry.has_figure() || entry.seen->unit != latest.unit) continue;
    const Run& run = *entry.run;
    std::vector<std::string> tip{format_rate(entry.seen->value, latest.unit),
                                 run.created_at.substr(5, 5) + " " + run.created_at.substr(11, 5)};
    if (colours.size() > 1) tip.push_back(run.host);
    if (is_unusual && entry.seen->placement && usual.knows_placements())
      tip.emplace_back("vCPUs placed in another way");
    if (!entry.doubts.empty()) tip.emplace_back("in doubt");
    chart.note = "latest " + tip.front() + (entry.doubts.empty() ? "" : ", in doubt");
    hosts[run.host].push_back(
        {.x = moment_of(*run.report), .y = entry.seen->value, .tip = joined(tip, " · ")});
  }
  for (auto& [host, marks] : hosts) {
    const Stroke stroke = told_apart && marks.size() <= 100 ? Stroke::dots_and_line : Stroke::dots;
    chart.curves.push_back({told_apart && colours.size() > 1 ? host : "", std::move(marks), stroke,
                            told_apart ? colours.at(host) : 0});
  }
  chart.sentence = "Each dot is one run.";
  return chart;
}

void add_band(Chart& chart, const gate::Sensitivity& band) {
  chart.band = {fmt::format("baseline, {} to {}", format_rate(band.low, band.unit),
                            format_rate(band.high, band.unit)),
                {band.low, band.high},
                band.mean};
  // A wide band must not flatten the runs.
  chart.y.range = {
      0, std::max(range_of(chart.curves, &Mark::y).high, std::min(band.high, band.mean * 1.5))};
}

// Charts the runs that can be compared with the newest.
void add_history_charts(Document& document, const ExportInput& input) {
  const std::vector<Run> all = runs_of(input.reports);
  const Run& latest = newest<Run>(all);
  Runs runs = comparable_runs(addresses_of(all), latest);
  std::map<std::string, std::size_t> colours;
  for (const Run* const run : runs) colours.try_emplace(run->host, colours.size());
  std::ranges::stable_sort(runs, {}, &Run::created_at);

  std::string lead =
      fmt::format("{} of {}.", counted(runs.size(), "run"), counted(colours.size(), "host"));
  if (const std::size_t others = all.size() - runs.size(); others > 0)
    lead +=
        fmt::format(" Left out: {} of another model, method or workload.", counted(others, "run"));
  if (!input.bands.empty()) {
    lead +=
        " A run outside the band differs from the baseline by more than both the threshold and the "
        "noise.";
  }
  document.start({"Over time", lead});
  std::vector<HistoryStep> steps;
  List list;
  for (const HistoryStep& step : input.steps) {
    if (!mismatches(run_of(*step.first_run), latest).empty()) continue;
    steps.push_back(step);
    list.items.push_back({words::of(step), Tone::warning, fmt::format("{}: ", steps.size())});
  }
  document.add(list);

  const ObservationTable history(runs);
  for (const ResultId& id : history.ids()) {
    Chart chart = history_chart(*history.latest(id), history, colours);
    if (chart.curves.empty()) continue;
    chart.boundaries = step_boundaries(id, steps);
    if (const auto band = std::ranges::find(input.bands, id, &gate::Sensitivity::id);
        band != input.bands.end())
      add_band(chart, *band);
    document.add(std::move(chart));
  }
}

}  // namespace

void add_history(Document& document, const ExportInput& input, Room room) {
  if (room == Room::page && input.reports.size() > 1) add_history_charts(document, input);
  if (room == Room::page || input.reports.size() < 2 * stats::shortest_level) return;
  document.start();
  document.add(
      Text{words::summary_of(input.steps, input.reports.size()) + (input.steps.empty() ? "." : ":"),
           Tone::strong});
  List list;
  for (const HistoryStep& step : input.steps) list.items.push_back({words::of(step)});
  document.add(list);
  const auto doubted = std::ranges::count_if(
      input.reports, [](const Report& report) { return !doubts_in(report).empty(); });
  if (doubted > 0) {
    document.add(Text{fmt::format("Left out: the doubted figures of {}.",
                                  counted(static_cast<std::size_t>(doubted), "run")),
                      Tone::warning});
  }
}

}  // namespace cubeprobe::views
