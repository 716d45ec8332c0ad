// A report's HTML page: the headline figures and findings, then charts, then warnings and all
// results. Every section but the history shows the newest report.
#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/model/platform.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

Markup masthead(const Report& report) {
  Markup rest;
  for (const DeviceReport& device : report.devices) {
    if (device.gpu) {
      rest += markup("<p class=\"about\">{}, {}: {}. {}</p>\n", device.id, device.name,
                     device_facts(device), gpu_sentence(device));
      continue;
    }
    rest += markup("<p class=\"about\">{}: {}</p>\n", device.name, device_facts(device));
    if (const std::string platform = platform_sentence(device); !platform.empty())
      rest += markup("<p class=\"about\">{}</p>\n", platform);
  }
  std::vector<std::string> labels;
  for (const auto& [key, value] : report.labels) labels.push_back(fmt::format("{}={}", key, value));
  return html_masthead(report.host, report.created_at, rest += html_list("chips", labels));
}

Markup results_section(const Report& report) {
  using enum ResultField;
  return html_section("Every result",
                      "The value is sustained: total work over total time. The spread is that of "
                      "the samples within this run; runs differ by more.",
                      html_table(results_table(
                          report.results, RowLabel::id,
                          {value, spread, workers, of_bus, clock, per_cycle, variant, footprint})));
}

Markup doubts_section(const Report& report) {
  Markup doubts = html_list("remarks warnings", grouped_warnings(report.results));
  std::vector<std::string> skips = grouped_skips(report.results);
  for (std::string& skip : skips) skip.insert(0, "Skipped: ");
  return html_section("Warnings", "", doubts += html_list("remarks skipped", skips));
}

}  // namespace

std::string render_html(const ExportInput& input) {
  const auto& comparison = input.comparison;
  if (comparison && input.reports.empty()) {
    Markup body = html_masthead(comparison->host, comparison->created_at, {});
    return html_page(comparison->host + " · cubeprobe", body += verdict_section(*comparison));
  }
  const Report& report = newest(input.reports);
  Markup body = masthead(report);
  if (comparison) body += verdict_section(*comparison);
  for (const Markup& section :
       {answer_section(report), history_section(input), workers_section(report),
        curves_section(report), roofline_section(report), matrices_section(report),
        machine_section(report), doubts_section(report), results_section(report)}) {
    body += section;
  }
  body += markup("<footer>Measured by cubeprobe {}, method {}, in {}.</footer>\n", report.version,
                 report.method, format_time(report.duration()));
  return html_page(report.host + " · cubeprobe", body);
}

}  // namespace cubeprobe::views
