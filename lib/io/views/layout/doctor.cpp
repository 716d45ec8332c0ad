#include "lib/io/views/layout/doctor.hpp"

#include "lib/analysis/health/coverage.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/io/views/layout/machine.hpp"
#include "lib/io/views/layout/parts.hpp"
#include "lib/io/views/layout/platform.hpp"
#include "lib/report/usual.hpp"

namespace cubeprobe::views {
namespace {

std::string why_little_is_seen(const DeviceReport& cpu) {
  if (is_guest(cpu)) return "a guest can't see its host's memory or links";
  if (cpu.machine.topology.cpus.empty())
    return "its CPUs are not listed; give --topology the file that `lstopo FILE.xml` makes there";
  const Platform platform = cpu.platform.value_or(Platform{});
  for (const MemorySlot& slot : platform.slots) {
    if (slot.type.starts_with("LPDDR") || slot.type.starts_with("HBM"))
      return fmt::format("the firmware's figures for {} can't be relied on", slot.type);
  }
  return "the system's files say little of the hardware";
}

HealthSummary doctors_summary(const DeviceReport& cpu, std::span<const Finding> findings,
                              const health::Coverage& coverage) {
  const bool is_little = is_guest(cpu) || coverage.checked.size() < 2;
  HealthSummary summary{{findings.begin(), findings.end()}, "", !is_little};
  if (health::has_fault(findings)) {
    summary.sentence = health::findings_summary(findings);
  } else if (is_little) {
    summary.sentence = findings.empty()
                           ? fmt::format("Little could be checked: {}.", why_little_is_seen(cpu))
                           : fmt::format("Found {}, though little could be checked: {}.",
                                         health::counts_of(findings), why_little_is_seen(cpu));
  } else {
    summary.sentence =
        fmt::format("{} {} of {} areas could be checked.", health::findings_summary(findings),
                    coverage.checked.size(), coverage.checked.size() + coverage.not_checked.size());
  }
  return summary;
}

std::string next_step(const Report& report) {
  std::string text = fmt::format(
      "This measured nothing. Next, run `cubeprobe sweep{}` on the machine; with `--config full` "
      "that finds slow parts too.",
      report.devices.size() > 1 ? " --device all" : "");
  if (const auto usual = usual_read_of(report.devices.front())) text += " " + usual->sentence();
  return text;
}

std::string idle_gpu_text(const DeviceReport& device) {
  if (device.name.empty()) return "NVML could not open it";
  const GpuStatus status = device.gpu_status.value_or(GpuStatus{});
  std::vector parts{
      fmt::format("{} at {}", device.name, device.gpu.value_or(GpuFacts{}).pci_address)};
  if (status.celsius) parts.push_back(format_rate(*status.celsius, "°C"));
  if (const auto& most = status.possible_link)
    parts.push_back(fmt::format("up to PCIe {}.0 x{}", most->generation, most->lanes));
  parts.push_back(status.corrected_errors && status.uncorrected_errors
                      ? fmt::format("{} corrected and {} uncorrected ECC errors",
                                    status.corrected_errors->total,
                                    status.uncorrected_errors->total)
                      : "no ECC counts");
  return joined(parts);
}

}  // namespace

Document doctor_document(const Report& report, std::span<const Finding> findings) {
  const DeviceReport& cpu = report.devices.front();
  const health::Coverage coverage = health::coverage_of(report);
  Document document;
  document.add(device_headline(cpu));
  document.add(health_banner(doctors_summary(cpu, findings, coverage)));
  if (!coverage.checked.empty())
    document.add(Text{fmt::format("Checked: {}.", joined(coverage.checked))});
  if (!coverage.not_checked.empty())
    document.add(Text{fmt::format("Not checked: {}.", joined(coverage.not_checked))});
  document.add(Text{next_step(report)});
  for (const Finding& finding : findings) {
    document.start();
    document.add(finding_text(finding));
  }
  Table known{{{}, {"", Role::prose}}};
  for (const auto& [name, value] : platform_facts(cpu)) {
    if (value != "unknown") known.rows.push_back({name, value});
  }
  for (const DeviceReport& gpu : std::span(report.devices).subspan(1))
    known.rows.push_back({gpu.id, idle_gpu_text(gpu)});
  document.add(known);
  return document;
}

}  // namespace cubeprobe::views
