#include "lib/io/views/terminal/findings.hpp"

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/model/platform.hpp"
#include "lib/io/views/terminal/machine.hpp"

namespace cubeprobe::views {

std::string health_line(std::span<const Finding> findings, const Style& style) {
  const bool has_warning = std::ranges::count(findings, Severity::warning, &Finding::severity) > 0;
  const Ink ink = has_warning ? Ink::warning : Ink::success;
  return style.paint(health::has_fault(findings) ? Ink::failure : ink,
                     paragraph("", health::findings_summary(findings)));
}

std::string render_finding(const Finding& finding, const Style& style, bool brief) {
  constexpr std::array inks{Ink::plain, Ink::warning, Ink::failure};
  constexpr std::size_t indent = 9;
  std::string text = style.paint(
      inks.at(static_cast<std::size_t>(finding.severity)),
      paragraph(padded(fmt::format("{}:", name_of(finding.severity)), indent), finding.message));
  if (brief) return text;
  return text + paragraph(padded("", indent), finding.evidence) +
         paragraph(padded("", indent), "Cost: " + finding.cost) +
         paragraph(padded("", indent), "To do: " + finding.advice);
}

std::string render_diagnosis(const DeviceReport& cpu, std::span<const Finding> findings,
                             const Style& style) {
  constexpr std::size_t name_width = 27;
  std::string text = machine_headline(cpu.machine, style) + health_line(findings, style);
  std::string facts;
  std::vector<std::string> unknown;
  for (const auto& [name, value] : platform_facts(cpu)) {
    if (value == "unknown") {
      unknown.push_back(name);
    } else {
      facts += paragraph(padded(name, name_width), value);
    }
  }
  if (!unknown.empty()) {
    text += paragraph("", fmt::format("Unknown, and so not checked: {}.{}", joined(unknown),
                                      cpu.platform && cpu.platform->hypervisor
                                          ? " A guest can't see its host's memory slots or links."
                                          : ""));
  }
  text += "\n";
  for (const Finding& finding : findings) text += render_finding(finding, style) + "\n";
  std::string rest = "Nothing was measured; `cubeprobe sweep --config full` finds slow parts too.";
  if (cpu.machine.topology.cpus.empty()) rest += " With --topology, the channels are checked too.";
  return text + facts + "\n" + style.paint(Ink::faint, paragraph("", rest));
}

}  // namespace cubeprobe::views
