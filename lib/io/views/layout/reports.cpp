// Chooses what to show of several reports, or of a verdict and the reports that it judged.
#include <algorithm>
#include <array>

#include "lib/io/views/layout/parts.hpp"

namespace cubeprobe::views {
namespace {

// Says that runs were left out, and names the faults that only those have.
void add_other_runs(Document& document, const ExportInput& input,
                    std::span<const Report* const> shown, Room room) {
  if (shown.size() == input.reports.size()) return;
  document.start();
  document.add(Text{newest_only_note(shown.size(), input.reports.size()) +
                    (room == Room::page ? " The others are in the charts over time." : "")});
  if (input.comparison) return;  // A verdict names the faults of all its runs.
  List faults;
  for (const SeenFault& fault : faults_in(input.reports)) {
    if (std::ranges::count(shown, fault.report) == 0)
      faults.items.push_back({fault.sentence(), Tone::bad});
  }
  document.add(faults);
}

Document verdict_alone(const words::Comparison& comparison, std::span<const Report> reports) {
  Document document;
  document.add(reports.empty() ? Masthead{comparison.host, comparison.created_at}
                               : masthead_of(newest(reports)));
  add_verdict(document, comparison, reports);
  return document;
}

Document page_of_newest(const ExportInput& input) {
  const Report& report = newest(input.reports);
  Document document;
  document.add(masthead_of(report));
  add_devices(document, report, Room::page);
  if (input.comparison) {
    add_verdict(document, *input.comparison, input.reports);
    document.start();
  }
  add_overview(document, report, Room::page);
  add_other_runs(document, input, std::array{&report}, Room::page);
  const PageCharts charts = page_charts(report);
  add_history(document, input, Room::page);
  document.append({charts.lead});
  add_details(document, report, Room::page, charts.rest);
  return document;
}

Document newest_of_each_host(const ExportInput& input, Room room) {
  const std::vector<const Report*> shown = newest_by_host(input.reports);
  Document document;
  for (const Report* const report : shown) {
    Masthead masthead = masthead_of(*report);
    masthead.in_terminal = input.from_files;
    Document part = room == Room::screen ? summary_document(*report) : report_document(*report);
    std::vector<Block>& first = part.sections.front().blocks;
    first.insert(first.begin(), masthead);
    document.append(part);
  }
  add_other_runs(document, input, shown, room);
  add_history(document, input, room);
  return document;
}

}  // namespace

Document document_of(const ExportInput& input, Room room) {
  // Old against new measures no hardware, so its page has only the verdict.
  const bool is_of_pairs = input.comparison && input.comparison->pairs > 0;
  if (room == Room::page && !input.reports.empty() && !is_of_pairs) return page_of_newest(input);
  return input.comparison ? verdict_alone(*input.comparison, input.reports)
                          : newest_of_each_host(input, room);
}

}  // namespace cubeprobe::views
