// Draws charts as cards: every series of a report, and rates against workers.
#include <set>

#include "lib/io/views/html/parts.hpp"
#include "lib/io/views/html/plot.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/model/platform.hpp"

namespace cubeprobe::views {
namespace {

// The scales are those of the whole chart, so that the cards of its curves can be compared.
Plot empty_plot(const Chart& chart) {
  const std::vector<Mark> marks = chart.all_marks();
  const auto [lowest, highest] = std::ranges::minmax(marks, {}, &Mark::y);
  std::set<double> places;
  for (const Mark& mark : marks) places.insert(std::clamp(mark.x, 0.0, 1e30));
  Scale x = count_scale(std::vector(places.begin(), places.end()));
  if (chart.x.unit == "B") {
    x = size_scale(*places.begin(), *places.rbegin());
  } else if (chart.x == time_axis()) {
    x = duration_scale(std::max(*places.rbegin(), 1e-3));
  } else if (!chart.x.unit.empty()) {
    x = linear_scale(std::max(*places.rbegin(), 1e-30), chart.x.unit);
  }
  Plot plot(x,
            chart.logarithmic() ? decade_scale(lowest.y, highest.y, chart.y.unit)
                                : linear_scale(highest.y * 1.05, chart.y.unit),
            chart.x.label);
  for (const auto& [name, place] : chart.boundaries) plot.boundary(place, name);
  return plot;
}

// `aside` marks take the next colours, so they are drawn only if the curve is `alone` in its plot.
void add_curve(Plot& plot, const Chart& chart, const Curve& curve, std::size_t colour, bool alone) {
  std::vector<Mark> line;
  std::string label = curve.label;
  for (std::size_t other_colour = colour; Mark mark : curve.marks) {
    const std::string note = std::exchange(
        mark.note, fmt::format("{} at {}", format_on(chart.y, mark.y), format_on(chart.x, mark.x)));
    if (chart.x.unit.empty())
      mark.note = fmt::format("{} · {}: {:g}", format_on(chart.y, mark.y), chart.x.label, mark.x);
    if (mark.role == Mark::Role::knee) {
      plot.ring(mark.x, mark.y, colour);
      label += ", saturates at " + format_on(chart.x, mark.x);
    }
    if (mark.role != Mark::Role::aside) {
      line.push_back(mark);
    } else if (alone) {
      plot.add({&mark, 1}, ++other_colour, note);
    }
  }
  plot.add(line, colour, label, line.size() > 100 ? Stroke::line : Stroke::dots_and_line);
}

}  // namespace

Markup chart_cards(const Chart& chart, std::size_t curves_on_each) {
  const Plot empty = empty_plot(chart);
  Markup cards;
  for (std::size_t first = 0; first < chart.curves.size(); first += curves_on_each) {
    const std::span curves =
        std::span(chart.curves)
            .subspan(first, std::min(curves_on_each, chart.curves.size() - first));
    Plot plot = empty;
    for (std::size_t at = 0; at < curves.size(); ++at)
      add_curve(plot, chart, curves[at], curves[at].colour.value_or(at) % plot_colours,
                curves.size() == 1);
    cards += plot.card(curves_on_each == 1 ? curves.front().label : chart.title,
                       range_text({.y = chart.y, .curves = {curves.begin(), curves.end()}}));
  }
  return cards;
}

Markup workers_section(const Report& report) {
  Markup cards;
  for (Chart& chart : worker_charts(report.results)) {
    std::erase_if(chart.curves, [](const Curve& curve) {
      return curve.marks.size() < 2 || curve.marks[1].role == Mark::Role::aside;
    });
    // Up to six curves get a card each. More cards would bury the rest of the page.
    if (!chart.curves.empty()) cards += chart_cards(chart, chart.curves.size() <= 6 ? 1 : 4);
  }
  return html_section("Rate against workers",
                      "A ring marks the knee: the fewest workers within 5% of the best rate. Where "
                      "there is none, the cores ran out before the memory did.",
                      html_cards(cards));
}

Markup curves_section(const Report& report) {
  Markup by_size;
  Markup by_time;
  Markup others;
  for (const Chart& chart : series_charts(report.results, report)) {
    const Markup cards = chart_cards(chart, plot_colours);
    if (chart.x.unit == "B") {
      by_size += cards;
    } else if (chart.x == time_axis()) {
      by_time += cards;
    } else {
      others += cards;
    }
  }
  Markup sections =
      html_section("Through the caches",
                   "Each vertical line is the size of a level of cache, over all the workers. Hot "
                   "data is used again and again, and cold data once.",
                   html_cards(by_size));
  sections +=
      html_section("During the soak", counts_sentence(report.devices.front()), html_cards(by_time));
  return sections += html_section("Other curves", "", html_cards(others));
}

}  // namespace cubeprobe::views
