#include "app/terminal/report_view.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "app/terminal/machine_view.hpp"
#include "lib/core/number_list.hpp"
#include "lib/core/text.hpp"

namespace cubeprobe {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t cpus_width = 11;

std::string summary(std::span<const Result> results, const Style& style) {
  Rows rows;
  std::map<std::size_t, std::string> long_lists;
  for (const Result& result : results) {
    if (!result.figures) {
      rows.push_back({short_name(result.id), std::string(name_of(result.status))});
      continue;
    }
    const Figures& figures = *result.figures;
    const std::string cpus = format_number_list(figures.fastest.cpus);
    if (cpus.size() > cpus_width) long_lists[figures.fastest.cpus.size()] = cpus;
    rows.push_back({short_name(result.id), format_rate(figures.fastest.value, result.unit),
                    figures.spread ? fmt::format("±{:.1f}%", *figures.spread * 100) : "",
                    std::to_string(figures.fastest.cpus.size()), shortened_list(cpus, cpus_width),
                    figures.fastest.variant,
                    saturation_text(figures.saturation_reached, figures.saturating.cpus.size())});
  }
  std::string text = table(style,
                           {{"access"},
                            {"rate", true, Ink::bold},
                            {"spread", true},
                            {"workers", true},
                            {"CPUs"},
                            {"variant"},
                            {"saturates"}},
                           rows);
  for (const auto& [workers, cpus] : long_lists) {
    text += paragraph(fmt::format("{} workers: CPUs ", workers), cpus);
  }
  return text;
}

// All the bars share one scale, so accesses can be compared too.
std::string chart(std::span<const Result> results, const Style& style) {
  constexpr std::size_t bar_width = 32;
  struct Line {
    std::string name;
    Point point;
    std::string unit;
    std::string note;
  };
  std::vector<Line> lines;
  for (const Result& result : results) {
    if (!result.figures) continue;
    const Figures& figures = *result.figures;
    std::vector<Point> points = figures.shapes;
    std::ranges::sort(points, {}, [](const Point& point) { return point.cpus.size(); });
    for (const Point& point : points) {
      const bool knee = figures.saturation_reached && point.cpus == figures.saturating.cpus;
      lines.push_back({&point == points.data() ? short_name(result.id) : "", point, result.unit,
                       knee ? "saturates" : ""});
    }
    if (const auto& ordinary = figures.ordinary_stores) {
      lines.push_back({"", *ordinary, result.unit, "with ordinary stores"});
    }
  }
  if (lines.empty()) return {};
  double top = 0;
  for (const Line& line : lines) top = std::max(top, line.point.value);
  Rows rows;
  for (const auto& [name, point, unit, note] : lines) {
    rows.push_back({name, std::to_string(point.cpus.size()), bar(point.value / top, bar_width),
                    format_rate(point.value, unit), note});
  }
  return "\n" + style.paint(Ink::faint, "Rate against workers") + "\n" +
         table(style, {{}, {"", true}, {"", false, Ink::bars}, {"", true}, {"", false, Ink::faint}},
               rows);
}

std::string legend(std::span<const Result> results) {
  const bool rising = std::ranges::any_of(results, [](const Result& result) {
    return result.figures && !result.figures->saturation_reached;
  });
  return fmt::format(
      "Variants: nt = non-temporal stores, 4s = 4 streams per worker, pf = prefetch.\n{}",
      rising ? "\"not yet\": the rate was still rising when the workers ran out.\n" : "");
}

std::string timing(const Report& report) {
  const auto cached = std::ranges::count_if(report.results, [](const Result& result) {
    return result.figures && result.figures->source == Source::cache;
  });
  std::string text =
      fmt::format("Took {}: {} to set up, {} to search, {} to measure.",
                  format_time(report.setup_time + report.search_time + report.measure_time),
                  format_time(report.setup_time), format_time(report.search_time),
                  format_time(report.measure_time));
  if (cached > 0) {
    text += fmt::format(" {} from the cache, measured afresh; --refresh searches again.",
                        counted(static_cast<std::uint64_t>(cached), "configuration"));
  }
  return paragraph("", text);
}

}  // namespace

std::string short_name(const std::string& id) {
  return id.substr(id.rfind('/') + 1);
}

std::vector<std::string> grouped_warnings(std::span<const Result> results) {
  std::vector<std::string> order;
  std::map<std::string, std::vector<std::string>> holders;
  for (const Result& result : results) {
    for (const std::string& warning : result.warnings) {
      if (!holders.contains(warning)) order.push_back(warning);
      holders[warning].push_back(short_name(result.id));
    }
  }
  for (std::string& warning : order) {
    const std::vector<std::string>& names = holders.at(warning);
    if (names.size() < results.size()) {
      warning = fmt::format("({}) {}", fmt::join(names, ", "), warning);
    }
  }
  return order;
}

std::string render_doubts(std::span<const Result> results, const Style& style) {
  std::string text;
  for (const Result& result : results) {
    if (!result.reason) continue;
    text +=
        style.paint(Ink::failure,
                    paragraph(fmt::format("{} {}: ", short_name(result.id), name_of(result.status)),
                              *result.reason));
  }
  for (const std::string& warning : grouped_warnings(results)) {
    text += style.paint(Ink::warning, paragraph("Warning: ", warning));
  }
  return text.empty() ? "" : "\n" + text;
}

std::string saturation_text(bool reached, std::size_t workers) {
  return reached ? fmt::format("at {}", workers) : "not yet";
}

std::string render_report(const Report& report, const Style& style) {
  return machine_headline(report.devices.front().machine, style) + "\n" +
         summary(report.results, style) + chart(report.results, style) +
         render_doubts(report.results, style) + "\n" +
         style.paint(Ink::faint, legend(report.results) + timing(report));
}

}  // namespace cubeprobe
