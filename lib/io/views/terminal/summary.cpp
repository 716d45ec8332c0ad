#include "lib/io/views/terminal/summary.hpp"

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/io/views/terminal/findings.hpp"
#include "lib/io/views/terminal/machine.hpp"
#include "lib/io/views/terminal/report.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

std::size_t line_count(const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

// The first device's headline, and one line for each model among the others.
std::string devices_text(const Report& report, const Style& style) {
  std::map<std::string, std::vector<std::string>> ids_by_model;
  for (const DeviceReport& device : std::span(report.devices).subspan(1))
    ids_by_model[device.name].push_back(device.id);
  std::string text = report_heading(report.devices.front(), style);
  for (const auto& [model, ids] : ids_by_model)
    text += style.paint(Ink::bold, paragraph("", fmt::format("{}: {}", some_of(ids, 3), model)));
  return text;
}

struct MainFigures {
  std::string text;
  std::size_t shown = 0;
};

// The first table of rates against workers, and then the other headline results.
MainFigures main_figures(const Report& report, const Style& style) {
  constexpr std::size_t most_rows = 20;
  constexpr std::size_t fewest_rows = 8;
  std::span<const Result> first = table_groups(report.results).front();
  if (first.front().description.kind != ResultKind::memory_sweep ||
      on_twin_devices(first.front(), report).size() > 1)
    first = first.first(0);
  first = first.first(std::min(first.size(), most_rows / 2));
  std::vector<Result> others;
  for (const bool headline : {true, false}) {
    for (const Result& result : std::span(report.results).subspan(first.size())) {
      if (result.figures() && result.description.headline == headline &&
          on_twin_devices(result, report).front() == &result &&
          first.size() + others.size() < (headline ? most_rows : fewest_rows)) {
        others.push_back(result);
      }
    }
  }
  MainFigures figures{.shown = first.size() + others.size()};
  for (const Table& table :
       {first.empty() ? Table{} : group_table(first), headline_table(others, report)}) {
    if (!table.rows.empty()) figures.text += "\n" + render_table(table, style);
  }
  return figures;
}

// Every finding has its message. The most severe also have the rest, as far as `room` allows.
std::string findings_within(std::span<const Finding> findings, std::size_t room,
                            const Style& style) {
  std::string text;
  for (std::size_t whole = findings.size() + 1; whole-- > 0;) {
    text.clear();
    for (std::size_t at = 0; at < findings.size(); ++at)
      text += render_finding(findings[at], style, at >= whole);
    if (line_count(text) <= room) break;
  }
  return text;
}

// The leading paragraphs that fit in `room`, and how many they are.
std::pair<std::string, std::size_t> leading(std::span<const std::string> paragraphs,
                                            std::size_t room) {
  std::string text;
  std::size_t count = 0;
  while (count < paragraphs.size() && line_count(text + paragraphs[count]) <= room)
    text += paragraphs[count++];
  return {text, count};
}

std::string render_summary(const Report& report, const Style& style) {
  constexpr std::size_t closing_lines = 5;  // With the blank lines between the parts.
  constexpr std::size_t least_for_doubts = 4;
  const health::Findings findings = health::findings_of(report);
  const MainFigures figures = main_figures(report, style);
  std::string text = devices_text(report, style) + health_line(findings, style) + figures.text;
  const auto room = [&](std::size_t kept) {
    return screen_lines - std::min(screen_lines, line_count(text) + kept);
  };
  const std::vector<std::string> doubts = doubt_paragraphs(report.results, style, true);
  if (!findings.empty()) {
    text +=
        "\n" + findings_within(
                   findings, room(closing_lines + (doubts.empty() ? 0 : least_for_doubts)), style);
  }
  const auto [doubts_text, doubts_shown] = leading(doubts, room(closing_lines));
  if (doubts_shown > 0) text += "\n" + doubts_text;
  const std::size_t more_doubts = doubts.size() - doubts_shown;
  return text + "\n" +
         style.paint(
             Ink::faint,
             paragraph("",
                       fmt::format("Took {}. This shows {} of {}{}. --details prints all, with "
                                   "the curves and matrices, and --output FILE.html draws them.",
                                   format_time(report.duration()), figures.shown,
                                   counted(report.results.size(), "result"),
                                   more_doubts == 0
                                       ? ""
                                       : ", and leaves out " + counted(more_doubts, "warning"))));
}

}  // namespace

std::string render_for_screen(const Report& report, const Style& style, bool details) {
  std::string whole = render_report(report, style);
  if (details || report.results.empty() || line_count(whole) <= screen_lines) return whole;
  return render_summary(report, style);
}

}  // namespace cubeprobe::views
