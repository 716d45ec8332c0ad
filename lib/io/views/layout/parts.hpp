// The parts that several documents are built of.
#pragma once

#include "lib/io/views/layout/documents.hpp"

namespace cubeprobe::views {

// A report, in the order in which its parts are shown.
Masthead masthead_of(const Report& report);
void add_devices(Document& document, const Report& report, Room room);
// Its health, its main figures and its findings.
void add_overview(Document& document, const Report& report, Room room);
// Its charts and warnings, and on a page the machine and every result.
void add_details(Document& document, const Report& report, Room room);
// All but the masthead, cut to its main figures and findings if it must fit a screen.
Document report_document(const Report& report, Room room);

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
