// Findings about what the hardware has counted, and about its PCIe links.
#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::health {
namespace {

struct Events {
  std::uint64_t total = 0;
  std::uint64_t during = 0;  // Those that came during the measurements.

  [[nodiscard]] std::string text(std::string_view noun) const {
    return fmt::format("{} since the machine started{}", counted(total, noun),
                       during > 0 ? fmt::format(", {} of them during this run", during) : "");
  }
};

Events events_of(const Platform& platform, std::optional<std::uint64_t> EventCounts::* count) {
  const std::uint64_t before = (platform.counts.*count).value_or(0);
  const std::uint64_t after =
      std::max(before, (platform.counts_after.value_or(EventCounts{}).*count).value_or(0));
  return {after, after - before};
}

void check_memory_errors(Findings& findings, const Platform& platform) {
  constexpr std::uint64_t failing_errors = 10;  // In one run. Cosmic rays cause a few in a year.
  std::vector<std::string> modules;
  for (const EdacModule& module : platform.edac_modules) {
    if (module.errors > 0) modules.push_back(fmt::format("{} on {}", module.errors, module.label));
  }
  const std::string where =
      modules.empty() ? "" : fmt::format(" Errors by module: {}.", some_of(modules, 4));
  if (const Events events = events_of(platform, &EventCounts::uncorrected_errors);
      events.total > 0) {
    findings.push_back({"uncorrected-memory-errors", Severity::fault,
                        "The memory has had errors that ECC could not correct.",
                        fmt::format("EDAC counts {}.{}", events.text("error"), where),
                        "Programs crash or lose data.", "Replace the module.", Reach::memory});
  }
  if (const Events events = events_of(platform, &EventCounts::corrected_errors); events.total > 0) {
    findings.push_back(
        {"corrected-memory-errors",
         events.during >= failing_errors ? Severity::fault : Severity::warning,
         events.during > 0 ? "ECC corrected errors in the memory during this run."
                           : "ECC has corrected errors in the memory.",
         fmt::format("EDAC counts {}.{}", events.text("error"), where),
         "A few are harmless. Many slow the machine, and often come before a module fails.",
         events.during > 0 ? "Replace the module."
                           : "Run `cubeprobe soak`, and replace the module if the count rises.",
         Reach::memory});
  }
}

void check_thermal_throttling(Findings& findings, const Platform& platform) {
  const Events events = events_of(platform, &EventCounts::thermal_throttles);
  if (events.total == 0) return;
  findings.push_back({"thermal-throttling", Severity::warning,
                      events.during > 0 ? "The CPUs were throttled for heat during this run."
                                        : "The CPUs have been throttled for heat.",
                      fmt::format("The kernel counts {}.", events.text("event")),
                      "The clock falls for as long as a CPU is too hot.",
                      "Check the fans, the heat sinks and the inlet's temperature."});
}

void check_links(Findings& findings, std::span<const PcieLink> links) {
  std::vector<std::string> degraded;
  double worst = 1;
  Reach reach = Reach::nothing;
  for (const auto& [address, kind, current, possible] : links) {
    // An idle GPU lowers the speed of its link, and some have a bridge of their own that follows.
    const bool idles = kind == "GPU" || kind == "bridge";
    const double share =
        static_cast<double>(current.lanes) / possible.lanes *
        (idles ? 1 : std::min(1.0, current.gigatransfers / possible.gigatransfers));
    if (share >= 1) continue;
    worst = std::min(worst, share);
    if (idles) reach = Reach::gpus;
    degraded.push_back(fmt::format("{} ({}) has x{} at {:g} GT/s of x{} at {:g}", address, kind,
                                   current.lanes, current.gigatransfers, possible.lanes,
                                   possible.gigatransfers));
  }
  if (degraded.empty()) return;
  findings.push_back(
      {"degraded-pcie-link", Severity::warning,
       fmt::format("{} below what both ends allow.", counted(degraded.size(), "PCIe link") +
                                                         (degraded.size() == 1 ? " runs" : " run")),
       some_of(degraded, 4) + ".",
       fmt::format("Up to {} of the device's bandwidth.", format_percent(1 - worst)),
       "Reseat the card and its riser, and check how many lanes the slot is wired for.", reach});
}

}  // namespace

void check_events_and_links(Findings& findings, const Platform& platform) {
  check_memory_errors(findings, platform);
  check_thermal_throttling(findings, platform);
  check_links(findings, platform.links);
}

}  // namespace cubeprobe::health
