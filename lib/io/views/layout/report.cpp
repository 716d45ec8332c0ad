// One report in full: the answer first, then the findings, the charts and the warnings.
#include <algorithm>
#include <array>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/platform.hpp"
#include "lib/io/views/layout/remarks.hpp"
#include "lib/io/views/layout/result_tables.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

void add_device(Document& document, const DeviceReport& device, const Report& report, Room room) {
  document.add(device_headline(device));
  const std::string placement = device.gpu ? "" : placement_sentence(report, room == Room::screen);
  document.add(Text{(device.gpu ? gpu_sentence(device) : platform_sentence(device)) +
                    (placement.empty() ? "" : " " + placement)});
}

std::vector<Result> results_on(const Report& report, const DeviceReport& device) {
  std::vector<Result> own;
  std::ranges::copy_if(report.results, std::back_inserter(own),
                       [&](const Result& each) { return each.id.device == device.id; });
  return own;
}

// The first rate of memory, and how many workers it takes, in a sentence or two.
std::string answer_sentence(const Report& report) {
  const std::vector<const Result*> main = main_results(report, 0);
  if (main.empty() || main.front()->description.kind != ResultKind::memory_sweep) return {};
  const Result& result = *main.front();
  const Figures& figures = *result.figures();
  std::string text = fmt::format(
      "{} {}{} for {} on {}.",
      result.exceeds_cache ? "Memory sustains" : "Arrays that may fit in cache give",
      Trust(report).doubts_of(result).empty() ? "" : "at least ",
      format_rate(figures.value(), result.unit), result.description.title,
      result.id.is_of_cpu() ? counted(figures.fastest.workers, "worker") : result.id.device);
  if (figures.saturation_reached()) {
    text += fmt::format(" It takes {} to saturate it.",
                        counted(figures.saturating().workers, "worker"));
  } else if (figures.shapes().size() > 1) {
    text += " The rate was still rising.";
  }
  return text;
}

void add_every_result(Document& document, const Report& report, Room room) {
  using enum ResultField;
  document.start({"Every result",
                  "The value is sustained: total work over total time. The spread is that of the "
                  "samples within this run; runs differ by more."});
  document.sections.back().folded = true;
  Table table =
      results_table(report.results, RowLabel::id,
                    {value, spread, workers, of_bus, clock, per_cycle, variant, footprint});
  if (room != Room::page) {
    table.title = "Values, workers and variants";
    table.folded = true;
  }
  document.add(table);
  if (room != Room::page) return;
  document.add(Text{fmt::format("Measured by cubeprobe {}, method {}, in {}.", report.version,
                                report.method, format_time(report.duration())),
                    Tone::faint});
}

std::string timing(const Report& report) {
  if (report.duration() == Seconds{}) return {};
  if (is_soak(report)) return fmt::format("Soaked for {}.", format_age(report.duration()));
  const auto cached = std::ranges::count_if(report.results, [](const Result& result) {
    return result.figures() != nullptr && result.figures()->source == Source::cache;
  });
  std::string text = fmt::format("Took {}: {} to set up, {} to search, {} to measure.",
                                 format_time(report.duration()), format_time(report.setup_time),
                                 format_time(report.search_time), format_time(report.measure_time));
  if (cached > 0) {
    text += fmt::format(" {} from the cache, measured afresh; --refresh searches again.",
                        counted(static_cast<std::uint64_t>(cached), "configuration"));
  }
  return text;
}

}  // namespace

Banner health_banner(const HealthSummary& health) {
  const bool has_warning =
      std::ranges::count(health.findings, Severity::warning, &Finding::severity) > 0;
  const Tone without_fault = has_warning || !health.conclusive ? Tone::warning : Tone::good;
  return {health.sentence, "", health::has_fault(health.findings) ? Tone::bad : without_fault};
}

Text finding_text(const Finding& finding) {
  constexpr std::array tones{Tone::plain, Tone::warning, Tone::bad};
  return {finding.message,
          tones.at(static_cast<std::size_t>(finding.severity)),
          fmt::format("{:<9}", std::string(name_of(finding.severity)) + ":"),
          {finding.evidence, "Cost: " + finding.cost, "To do: " + finding.advice},
          finding.id};
}

Masthead masthead_of(const Report& report) {
  Masthead masthead{report.host, report.created_at};
  for (const auto& [key, value] : report.labels)
    masthead.labels.push_back(fmt::format("{}={}", key, value));
  return masthead;
}

// A page describes every device here, and text does that above each one's tables.
void add_devices(Document& document, const Report& report, Room room) {
  for (const DeviceReport& device : report.devices) {
    if (&device == report.devices.data() || room == Room::page)
      add_device(document, device, report, room);
  }
}

void add_all_tables(Document& document, const Report& report, Depth depth) {
  for (const DeviceReport& device : report.devices) {
    const std::vector<Result> own = results_on(report, device);
    document.start();
    if (&device != report.devices.data() && !own.empty())
      add_device(document, device, report, Room::text);
    add_result_tables(document, own, depth);
  }
  std::vector<Result> users;
  std::ranges::copy_if(report.results, std::back_inserter(users),
                       [](const Result& each) { return each.id.is_users(); });
  document.add(results_table(users, RowLabel::id, {ResultField::value}));
}

void add_overview(Document& document, const Report& report, Room room) {
  const HealthSummary health = health_of(report);
  document.add(health_banner(health));
  if (room == Room::page) document.add(Text{answer_sentence(report), Tone::strong});
  document.add(Text{usual_sentence(report, health.findings)});
  document.add(Text{threads_sentence(report)});
  if (room == Room::page) {
    document.add(headline_table(main_results(report, 0), report));
  } else {
    add_all_tables(document, report, Depth::details);
  }
  List findings;
  for (const Finding& finding : health.findings) findings.items.push_back(finding_text(finding));
  document.start();
  document.add(findings);
  document.add(failures_of(report.results));
}

void add_details(Document& document, const Report& report, Room room,
                 std::span<const Section> more_charts) {
  const List warnings = warnings_of(report);
  // The faint ones only say what the machine has no parts for.
  const bool is_minor = std::ranges::count(warnings.items, Tone::warning, &Text::tone) == 0;
  document.start({.heading = is_minor ? "Not measured" : "Warnings", .folded = is_minor});
  document.add(warnings);
  for (const Section& section : more_charts) document.start(section);
  if (room == Room::page) add_machine_panels(document, report);
  add_every_result(document, report, room);
}

Document report_document(const Report& report) {
  Document document;
  add_devices(document, report, Room::text);
  add_overview(document, report, Room::text);
  document.append({chart_sections(report, Room::text)});
  add_details(document, report, Room::text);
  document.start();
  for (const std::string& line : legend_of(report.results)) document.add(Text{line, Tone::faint});
  document.add(Text{timing(report), Tone::faint});
  return document;
}

}  // namespace cubeprobe::views
