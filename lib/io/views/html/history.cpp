// Charts each result over time, with the band that its baseline allows and its lasting steps.
#include <algorithm>

#include "lib/analysis/observations/matching.hpp"
#include "lib/analysis/observations/table.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/views/html/plot.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

double moment_of(const Report& report) {
  return static_cast<double>(parse_timestamp(report.created_at));
}

Markup history_card(const Observation& latest, const cubeprobe::Column& column, const Scale& times,
                    const gate::Sensitivity* band, std::span<const HistoryStep> steps,
                    const std::map<std::string, std::size_t>& colours) {
  std::map<std::string, std::vector<Mark>> hosts;
  double most = 0;
  double now = 0;
  for (const Entry& entry : column.entries) {
    if (!entry.has_figure() || entry.seen->unit != latest.unit) continue;
    const Report* const report = entry.run->report;
    now = entry.seen->value;
    most = std::max(most, now);
    const std::string when =
        report->created_at.substr(5, 5) + " " + report->created_at.substr(11, 5);
    hosts[report->host].push_back({moment_of(*report), now,
                                   fmt::format("{} · {}{}{}", format_rate(now, latest.unit), when,
                                               colours.size() > 1 ? " · " + report->host : "",
                                               entry.doubts.has(Doubt::busy) ? " · busy" : "")});
  }
  // A wide band must not flatten the runs.
  if (band != nullptr) most = std::max(most, std::min(band->high, band->mean * 1.5));
  Plot plot(times, linear_scale(most * 1.02, latest.unit), "UTC");
  if (band != nullptr) {
    plot.band(band->low, band->mean, band->high,
              fmt::format("baseline, {} to {}", format_rate(band->low, band->unit),
                          format_rate(band->high, band->unit)));
  }
  for (std::size_t number = 1; const HistoryStep& step : steps) {
    const auto own = std::ranges::find(step.results, latest.id, &ResultStep::id);
    if (own != step.results.end()) {
      plot.boundary(moment_of(*step.first_run),
                    fmt::format("{}: {} {}", number, format_change(own->after / own->before - 1),
                                step.changes.empty() ? "" : step.changes.front().what));
    }
    ++number;
  }
  const bool told_apart = colours.size() <= plot_colours;
  for (const auto& [host, marks] : hosts) {
    plot.add(marks, told_apart ? colours.at(host) : 0, told_apart && colours.size() > 1 ? host : "",
             told_apart && marks.size() <= 100 ? Stroke::dots_and_line : Stroke::dots);
  }
  return plot.card(latest.name, "latest " + format_rate(now, latest.unit));
}

}  // namespace

Markup history_section(const ExportInput& input) {
  if (input.reports.size() < 2) return {};
  const std::vector<Run> all = runs_of(input.reports);
  std::map<std::string, std::size_t> colours;
  const Run& latest = newest<Run>(all);
  Runs reports = comparable_runs(addresses_of(all), latest);
  for (const Run* const run : reports) colours.try_emplace(run->host, colours.size());
  std::ranges::stable_sort(reports, {}, &Run::created_at);
  const Scale times =
      time_scale(moment_of(*reports.front()->report), moment_of(*reports.back()->report));
  const ObservationTable history(reports);
  std::vector<HistoryStep> steps;
  std::vector<std::string> step_texts;
  for (const HistoryStep& step : input.steps) {
    if (!mismatches(run_of(*step.first_run), latest).empty()) continue;
    steps.push_back(step);
    step_texts.push_back(fmt::format("Step {}, {}", steps.size(), words::of(step)));
  }
  Markup cards;
  for (const ResultId& id : history.ids()) {
    const Observation& result = *history.latest(id);
    const auto band = std::ranges::find(input.bands, id, &gate::Sensitivity::id);
    if (result.no_figure) continue;
    cards += history_card(result, history.column(result), times,
                          band == input.bands.end() ? nullptr : &*band, steps, colours);
  }
  std::string lead = fmt::format("{} of {}. The other sections are of the newest.",
                                 counted(reports.size(), "run"), counted(colours.size(), "host"));
  if (const std::size_t others = input.reports.size() - reports.size(); others > 0) {
    lead +=
        fmt::format(" Left out: {} of another model, method or workload.", counted(others, "run"));
  }
  if (!input.bands.empty()) {
    lead +=
        " A run outside the band differs from the baseline by more than both the threshold and the "
        "noise.";
  }
  return html_section("Over time", lead,
                      html_list("remarks warnings", step_texts) += html_cards(cards));
}

}  // namespace cubeprobe::views
