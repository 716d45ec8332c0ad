// The charts of one report: in the order of a text, or with the few that matter most first.
#include <algorithm>
#include <set>

#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/platform.hpp"
#include "lib/io/views/layout/result_charts.hpp"
#include "lib/io/views/layout/roofline.hpp"

namespace cubeprobe::views {
namespace {

constexpr const char* knee_sentence =
    "A ring marks the knee: the fewest workers within 5% of the best rate.";

Section section_of(std::string heading, std::span<const Chart> charts) {
  return {.heading = std::move(heading), .blocks = {charts.begin(), charts.end()}};
}

Section matrices_of(const Report& report) {
  Section section{"From place to place"};
  for (const Result& result : report.results) {
    if (const Figures* const figures = result.figures();
        figures != nullptr && figures->charts.matrix)
      section.blocks.emplace_back(MatrixChart{result.name(), *figures->charts.matrix});
  }
  return section;
}

// The charts of results' series, by what their x axis is.
struct SeriesCharts {
  std::vector<Chart> by_size;
  std::vector<Chart> by_time;
  std::vector<Chart> others;

  explicit SeriesCharts(const Report& report) {
    for (const Chart& chart : series_charts(report.results, report)) {
      std::vector<Chart>& if_not_by_size = chart.x.spacing == Spacing::duration ? by_time : others;
      (chart.x.spacing == Spacing::sizes ? by_size : if_not_by_size).push_back(chart);
    }
  }
};

Section soak_section(const Report& report, std::span<const Chart> charts) {
  Section section = section_of("During the soak", charts);
  if (is_soak(report)) section.blocks.emplace_back(Text{counts_sentence(report.devices.front())});
  return section;
}

bool has_knee(const Curve& curve) {
  return std::ranges::count(curve.marks, Mark::Role::knee, &Mark::role) > 0;
}

// A chart for each result. What it reached with other loops becomes a series of its own.
std::vector<Chart> each_against_workers(const Report& report) {
  std::vector<Chart> charts;
  for (const Chart& all : worker_charts(report.results)) {
    for (const Curve& curve : all.curves) {
      if (std::ranges::count_if(curve.marks, &Mark::is_on_curve) < 2) continue;
      Chart& chart = charts.emplace_back(Chart{curve.label + " by workers", all.x, all.y, {curve}});
      chart.sentence =
          has_knee(curve) ? knee_sentence : "The rate was still rising when the cores ran out.";
      for (const Mark& mark : curve.marks) {
        if (!mark.is_on_curve())
          chart.curves.push_back({mark.note, {{mark.x, mark.y}}, Stroke::dots});
      }
    }
  }
  return charts;
}

// The main rates of memory on one chart. Nothing unless one has two points.
std::optional<Chart> rise_chart(const Report& report) {
  constexpr std::size_t most_curves = 5;
  std::vector<Result> results = report.results;
  const auto lesser = std::ranges::stable_partition(results, [](const Result& result) {
    return result.description.headline && result.description.kind == ResultKind::memory_sweep;
  });
  if (lesser.size() < results.size()) results.erase(lesser.begin(), lesser.end());
  std::vector<Chart> charts = worker_charts(results);
  if (charts.empty()) return std::nullopt;
  Chart& chart = charts.front();
  for (Curve& curve : chart.curves) std::erase_if(curve.marks, std::not_fn(&Mark::is_on_curve));
  std::erase_if(chart.curves, [](const Curve& curve) { return curve.marks.size() < 2; });
  if (chart.curves.empty()) return std::nullopt;
  chart.curves.resize(std::min(chart.curves.size(), most_curves));
  const bool levels_off = std::ranges::any_of(chart.curves, has_knee);
  chart.title = levels_off ? "The rise to the knee" : "Memory by workers";
  chart.sentence = levels_off ? knee_sentence : "The cores ran out before the memory did.";
  return chart;
}

void describe_series(Chart& chart) {
  if (chart.x.spacing == Spacing::sizes) {
    chart.title += " by " + chart.x.label;
    chart.sentence = chart.y.unit == "s" ? "A load waits longer as the data outgrows each cache."
                                         : "The rate falls as data that is reused (hot) outgrows "
                                           "each cache; cold data is used once.";
  } else {
    chart.sentence = fmt::format("It shows whether the {} holds, across the measured range of {}.",
                                 chart.y.label, chart.x.label);
  }
}

// Moves the first chart of a time by size, or of a rate, to `lead`.
void take_first(std::vector<Chart>& charts, bool of_time, std::vector<Chart>& lead) {
  const auto first =
      std::ranges::find(charts, of_time, [](const Chart& chart) { return chart.y.unit == "s"; });
  if (first == charts.end()) return;
  lead.push_back(*first);
  charts.erase(first);
}

// Gives each label one colour on the whole page: the first that no label beside it in a chart has.
void assign_colours(std::span<Section> sections) {
  std::vector<Chart*> charts;
  std::map<std::string, std::set<std::string>> neighbours;
  for (Section& section : sections) {
    for (Block& block : section.blocks) {
      if (auto* const chart = std::get_if<Chart>(&block)) charts.push_back(chart);
    }
  }
  for (const Chart* const chart : charts) {
    for (const Curve& curve : chart->curves) {
      for (const Curve& other : chart->curves) neighbours[curve.label].insert(other.label);
    }
  }
  std::map<std::string, std::size_t> colours;
  for (Chart* const chart : charts) {
    for (Curve& curve : chart->curves) {
      std::size_t colour = 0;
      const auto has_it = [&](const std::string& label) {
        return colours.contains(label) && colours.at(label) == colour;
      };
      while (std::ranges::any_of(neighbours.at(curve.label), has_it)) ++colour;
      curve.colour = colours.try_emplace(curve.label, colour).first->second;
    }
  }
}

}  // namespace

std::vector<Section> chart_sections(const Report& report, Room room) {
  const SeriesCharts series(report);
  return {section_of("Rate against workers",
                     room == Room::screen ? std::vector<Chart>{} : worker_charts(report.results)),
          section_of("Through the caches", series.by_size), soak_section(report, series.by_time),
          section_of("Other curves", series.others), matrices_of(report)};
}

PageCharts page_charts(const Report& report) {
  SeriesCharts series(report);
  for (std::vector<Chart>* const charts : {&series.by_size, &series.by_time, &series.others})
    std::ranges::for_each(*charts, describe_series);
  std::vector<Chart> lead;
  if (const auto rise = rise_chart(report)) lead.push_back(*rise);
  take_first(series.by_size, false, lead);
  take_first(series.by_size, true, lead);
  std::ranges::move(rooflines_of(report), std::back_inserter(lead));

  std::vector sections{section_of("What it can do", lead),
                       soak_section(report, series.by_time),
                       section_of("Each rate by workers", each_against_workers(report)),
                       section_of("More through the caches", series.by_size),
                       section_of("Other curves", series.others),
                       matrices_of(report)};
  assign_colours(sections);
  PageCharts page{{sections.begin(), sections.begin() + 2}, {sections.begin() + 2, sections.end()}};
  for (Section& section : page.rest) section.folded = !lead.empty() || is_soak(report);
  return page;
}

}  // namespace cubeprobe::views
