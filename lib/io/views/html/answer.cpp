// What leads the page: a sentence, a tile for each of the main figures, and the findings.

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/html/sections.hpp"
#include "lib/io/views/model/tables.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

// Each device's headline results, and then others in order until it has six.
std::vector<const Result*> main_results(const Report& report) {
  constexpr std::size_t fewest = 6;
  constexpr std::size_t most = 12;
  std::vector<const Result*> chosen;
  for (const DeviceReport& device : report.devices) {
    const std::size_t before = chosen.size();
    for (const bool headline : {true, false}) {
      for (const Result& result : report.results) {
        if (result.figures() && result.id.device == device.id &&
            result.description.headline == headline &&
            on_twin_devices(result, report).front() == &result &&
            chosen.size() - before < (headline ? most : fewest))
          chosen.push_back(&result);
      }
    }
  }
  return chosen;
}

Markup findings_card(std::span<const Finding> findings) {
  Markup items;
  for (const Finding& finding : findings) {
    items += markup(R"(<li class="{0}"><span class="badge">{0}</span> <b>{1}</b><p>{2}</p>)"
                    R"(<p><i>Cost:</i> {3} <i>To do:</i> {4}</p></li>)",
                    name_of(finding.severity), finding.message, finding.evidence, finding.cost,
                    finding.advice);
  }
  const bool clean = findings.empty() || findings.front().severity == Severity::note;
  return markup(
      "<div class=\"card verdict {}\"><strong>{}</strong><ul class=\"findings\">{}</ul></div>\n",
      clean ? "ok" : name_of(findings.front().severity), health::findings_summary(findings), items);
}

Markup answer_sentence(const Result& result, const Figures& figures) {
  if (result.description.kind != ResultKind::memory_sweep) return {};
  const std::string rate = format_rate(figures.value(), result.unit);
  const std::string workers =
      result.id.is_of_cpu() ? counted(figures.fastest.workers, "worker") : result.id.device;
  Markup sentence =
      markup("{} <b>{}</b> for {} on {}.",
             result.exceeds_cache ? "Memory sustains" : "Arrays that may fit in cache give", rate,
             result.description.title, workers);
  if (figures.saturation_reached()) {
    sentence += markup(" It takes <b>{}</b> to saturate it.",
                       counted(figures.saturating().workers, "worker"));
  } else if (figures.shapes().size() > 1) {
    sentence += markup(" The rate was still rising.");
  }
  return sentence;
}

}  // namespace

Markup answer_section(const Report& report) {
  std::vector<std::string> failures = grouped_failures(report.results);
  for (std::string& failure : failures) failure.insert(0, "Failed: ");
  Markup sentence;
  Markup tiles;
  bool busy = false;
  for (const Result* const result : main_results(report)) {
    if (!result->figures()) continue;
    const Figures& figures = *result->figures();
    if (tiles.empty()) sentence = answer_sentence(*result, figures);
    busy = busy || figures.doubts.has(Doubt::busy);
    const std::string rate = format_rate(figures.value(), result->unit);
    const std::size_t blank = rate.find(' ');
    tiles += html_card(full_title(*result), "",
                       markup("<b>{}</b><span>{}</span><p>{}</p>", rate.substr(0, blank),
                              rate.substr(blank), headline_note(*result, figures, report)));
  }
  if (busy) sentence += markup(" <b>The machine was busy</b>, so rates may be too low.");
  return markup("<p class=\"answer\">{}</p>\n{}<div class=\"tiles\">\n{}</div>\n{}", sentence,
                html_list("remarks failed", failures), tiles,
                findings_card(health::findings_of(report)));
}

}  // namespace cubeprobe::views
