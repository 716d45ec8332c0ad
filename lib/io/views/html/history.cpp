// Charts each result over time, with the band that its baseline allows and its lasting steps.
#include "lib/analysis/gate/history.hpp"

#include <algorithm>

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

Markup history_card(std::span<const gate::Observation> runs, const Scale& times,
                    const gate::Sensitivity* band, std::span<const gate::HistoryStep> steps,
                    const std::map<std::string, std::size_t>& colours) {
  const Result& latest = *runs.back().result;
  std::map<std::string, std::vector<Mark>> hosts;
  double most = 0;
  double now = 0;
  for (const auto& [report, result] : runs) {
    const std::optional<Figures>& figures = result->figures;
    if (!figures || result->unit != latest.unit) continue;
    now = figures->fastest.value;
    most = std::max(most, now);
    const std::string when =
        report->created_at.substr(5, 5) + " " + report->created_at.substr(11, 5);
    hosts[report->host].push_back({moment_of(*report), now,
                                   fmt::format("{} · {}{}{}", format_rate(now, latest.unit), when,
                                               colours.size() > 1 ? " · " + report->host : "",
                                               figures->busy ? " · busy" : "")});
  }
  // A wide band must not flatten the runs.
  if (band != nullptr) most = std::max(most, std::min(band->high, band->mean * 1.5));
  Plot plot(times, linear_scale(most * 1.02, latest.unit), "UTC");
  if (band != nullptr) {
    plot.band(band->low, band->mean, band->high,
              fmt::format("baseline, {} to {}", format_rate(band->low, band->unit),
                          format_rate(band->high, band->unit)));
  }
  for (std::size_t number = 1; const gate::HistoryStep& step : steps) {
    const auto own = std::ranges::find(step.results, latest.id, &gate::ResultStep::id);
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
  return plot.card(short_name(latest.id), "latest " + format_rate(now, latest.unit));
}

}  // namespace

Markup history_section(const ExportInput& input) {
  if (input.reports.size() < 2) return {};
  gate::Reports reports;
  std::map<std::string, std::size_t> colours;
  const Report& latest = newest(input.reports);
  for (const Report& report : input.reports) {
    if (!gate::mismatches(report, latest).empty()) continue;
    reports.push_back(&report);
    colours.try_emplace(report.host, colours.size());
  }
  std::ranges::stable_sort(reports, {}, &Report::created_at);
  const Scale times = time_scale(moment_of(*reports.front()), moment_of(*reports.back()));
  const gate::History history(reports, gate::latest_versions({&latest}));
  std::vector<gate::HistoryStep> steps;
  std::vector<std::string> step_texts;
  for (const gate::HistoryStep& step : input.steps) {
    if (!gate::mismatches(*step.first_run, latest).empty()) continue;
    steps.push_back(step);
    step_texts.push_back(fmt::format("Step {}, {}", steps.size(), step.text()));
  }
  Markup cards;
  for (const std::string& id : history.ids()) {
    const std::vector<gate::Observation> runs = history.measured(id);
    const auto band = std::ranges::find(input.bands, id, &gate::Sensitivity::id);
    if (runs.empty()) continue;
    cards +=
        history_card(runs, times, band == input.bands.end() ? nullptr : &*band, steps, colours);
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
