// One page: the answer first, then the evidence, then the doubts. All but the history is of the
// newest report.
#include "lib/export/formats.hpp"
#include "lib/export/html/sections.hpp"
#include "lib/results/wording.hpp"

namespace cubeprobe {
namespace {

Markup masthead(const Report& report) {
  Markup rest;
  for (const DeviceReport& device : report.devices) {
    rest += markup("<p class=\"about\">{}: {}</p>\n", device.name, device_facts(device));
  }
  std::vector<std::string> labels;
  for (const auto& [key, value] : report.labels) labels.push_back(fmt::format("{}={}", key, value));
  return html_masthead(report.host, report.created_at, rest += html_list("chips", labels));
}

Markup results_section(const Report& report) {
  std::vector<std::vector<Markup>> rows;
  for (const Result& result : report.results) {
    std::vector<Markup>& row = rows.emplace_back(6);
    row[0] = html_text(result.id);
    row[1] = html_badge(name_of(result.status));
    if (!result.figures) continue;
    const Point& point = result.figures->fastest;
    row = {row[0],
           markup("<b>{}</b>", format_rate(point.value, result.unit)),
           html_text(spread_text(*result.figures)),
           markup("{}", point.workers),
           html_text(point.variant),
           html_text(result.footprint_bytes > 0 ? format_size(result.footprint_bytes) : "")};
  }
  const std::vector<std::string> headings{"result",  "value",   "spread",
                                          "workers", "variant", "footprint"};
  return html_section("Every result",
                      "The value is sustained: total work over total time. The spread is that of "
                      "the samples within this run; runs differ by more.",
                      html_table("lrRrLR", headings, rows));
}

Markup doubts_section(const Report& report) {
  Markup doubts = html_list("remarks warnings", grouped_warnings(report.results));
  std::vector<std::string> skips = grouped_skips(report.results);
  for (std::string& skip : skips) skip.insert(0, "Skipped: ");
  return html_section("Warnings", "", doubts += html_list("remarks skipped", skips));
}

}  // namespace

std::string render_html(const Dossier& dossier) {
  const auto& comparison = dossier.comparison;
  if (comparison && dossier.reports.empty()) {
    Markup body = html_masthead(comparison->host, comparison->created_at, {});
    return html_page(comparison->host + " · cubeprobe", body += verdict_section(*comparison));
  }
  const Report& report = newest(dossier.reports);
  Markup body = masthead(report);
  if (comparison) body += verdict_section(*comparison);
  for (const Markup& section :
       {answer_section(report), history_section(dossier), workers_section(report),
        curves_section(report), limits_section(report), matrices_section(report),
        machine_section(report), doubts_section(report), results_section(report)}) {
    body += section;
  }
  body += markup("<footer>Measured by cubeprobe {}, method {}, in {}.</footer>\n", report.version,
                 report.method, format_time(report.duration()));
  return html_page(report.host + " · cubeprobe", body);
}

}  // namespace cubeprobe
