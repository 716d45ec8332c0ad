// The parts that several documents are built of.
#pragma once

#include "lib/io/views/layout/documents.hpp"
#include "lib/io/views/layout/result_tables.hpp"

namespace cubeprobe::views {

// A report, in the order in which its parts are shown.
Masthead masthead_of(const Report& report);
void add_devices(Document& document, const Report& report, Room room);
// Each device's tables, and then the user's own results.
void add_all_tables(Document& document, const Report& report, Depth depth);
// Its health, its figures and its findings.
void add_overview(Document& document, const Report& report, Room room);

// A screen has no charts against workers.
std::vector<Section> chart_sections(const Report& report, Room room);
struct PageCharts {
  std::vector<Section> lead;  // The rise to the knee, the caches and the roofline, or a soak.
  std::vector<Section> rest;
};
PageCharts page_charts(const Report& report);
// The warnings, and every result. A page also gets `more_charts` and the machine, folded.
void add_details(Document& document, const Report& report, Room room,
                 std::span<const Section> more_charts = {});

// Everything but the masthead, for a terminal or for Markdown.
Document report_document(const Report& report);
// What most users want of a report, on one screen.
Document summary_document(const Report& report);

Banner health_banner(const HealthSummary& health);
Text finding_text(const Finding& finding);

// Adds "(allowed)" to a verdict that is not a pass but still exits with status 0.
Banner verdict_banner(gate::Verdict verdict, ExitCode code, const std::string& summary);
Tone tone_of(gate::Verdict verdict);
void add_verdict(Document& document, const words::Comparison& comparison,
                 std::span<const Report> reports);

// The lasting changes, and on a page each result over time.
void add_history(Document& document, const ExportInput& input, Room room);

// The topology, and the conditions that affect the figures.
void add_machine_panels(Document& document, const Report& report);

// A list of these sentences.
inline List list_of(std::span<const std::string> sentences, Tone tone = Tone::plain,
                    const std::string& label = "") {
  List list;
  for (const std::string& sentence : sentences) list.items.push_back({sentence, tone, label});
  return list;
}

}  // namespace cubeprobe::views
