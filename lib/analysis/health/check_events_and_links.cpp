// Findings about what the hardware has counted, and about its PCIe links.
#include <algorithm>

#include "lib/analysis/health/evidence.hpp"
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

// Cosmic rays cause a few corrected errors in a year, and a stuck bit a few in a day.
bool shows_a_failing_module(const Events& corrected, const Platform& platform) {
  constexpr std::uint64_t most_in_a_run = 9;
  constexpr double most_in_a_day = 100;
  constexpr Seconds day = std::chrono::hours(24);
  // The count is spread over at least ten days, so that one burst after a boot is no high rate.
  // An unknown uptime is taken to be a year.
  const double days = std::max(platform.uptime.value_or(365 * day) / day, 10.0);
  return corrected.during > most_in_a_run ||
         static_cast<double>(corrected.total) > most_in_a_day * days;
}

void check_memory_errors(Findings& findings, const Platform& platform) {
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
    const bool is_failing = shows_a_failing_module(events, platform);
    findings.push_back(
        {"corrected-memory-errors", is_failing ? Severity::fault : Severity::warning,
         events.during > 0 ? "ECC corrected errors in the memory during this run."
                           : "ECC has corrected errors in the memory.",
         fmt::format("EDAC counts {}.{}", events.text("error"), where),
         "A few are harmless. Many slow the machine, and often come before a module fails.",
         is_failing || events.during > 0
             ? "Replace the module."
             : "Run `cubeprobe soak`, and replace the module if the count rises.",
         Reach::memory});
  }
}

void check_corrupted_pages(Findings& findings, const Platform& platform) {
  const Events bytes = events_of(platform, &EventCounts::corrupted_bytes);
  if (bytes.total == 0) return;
  findings.push_back(
      {"corrupted-pages", bytes.during > 0 ? Severity::fault : Severity::warning,
       "The kernel has taken memory out of use because of errors in it.",
       fmt::format("HardwareCorrupted in /proc/meminfo is {}{}.", format_size(bytes.total),
                   bytes.during > 0 ? ", and rose during this run" : ""),
       "A program that used it may have been killed. More errors often follow.",
       "Find the module in the kernel's log or the firmware's, and replace it. In a guest, move to "
       "another host.",
       Reach::nothing});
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

// An idle GPU lowers the speed of its link, and some have a bridge of their own that follows.
bool may_slow_when_idle(const PcieLink& link) {
  return link.kind == "GPU" || link.kind == "bridge";
}

// Many machines give all their GPUs fewer lanes by design, so only a difference shows a fault.
bool is_as_wide_as_its_twins(const PcieLink& link, std::span<const PcieLink> all) {
  return may_slow_when_idle(link) && std::ranges::count(all, "GPU", &PcieLink::kind) > 0 &&
         std::ranges::none_of(all, [&](const PcieLink& other) {
           return other.kind == link.kind && other.possible.lanes == link.possible.lanes &&
                  other.current.lanes > link.current.lanes;
         });
}

double share_of_possible(const PcieLink& link) {
  const double of_speed = std::min(1.0, link.current.gigatransfers / link.possible.gigatransfers);
  return static_cast<double>(link.current.lanes) / link.possible.lanes *
         (may_slow_when_idle(link) ? 1 : of_speed);
}

void check_links(Findings& findings, std::span<const PcieLink> links) {
  std::vector<PcieLink> degraded;
  std::ranges::copy_if(links, std::back_inserter(degraded),
                       [](const PcieLink& link) { return share_of_possible(link) < 1; });
  if (degraded.empty()) return;
  const auto may_be_design = [&](const PcieLink& link) {
    return is_as_wide_as_its_twins(link, links);
  };
  const bool by_design = std::ranges::all_of(degraded, may_be_design);
  if (!by_design) std::erase_if(degraded, may_be_design);
  std::vector<std::string> parts;
  double worst = 1;
  for (const PcieLink& link : degraded) {
    worst = std::min(worst, share_of_possible(link));
    const auto& [address, kind, current, possible] = link;
    parts.push_back(fmt::format("{} ({}) has x{} at {:g} GT/s of x{} at {:g}", address, kind,
                                current.lanes, current.gigatransfers, possible.lanes,
                                possible.gigatransfers));
  }
  findings.push_back(
      {"degraded-pcie-link", by_design ? Severity::note : Severity::warning,
       fmt::format("{} {} below what both ends allow.", counted(degraded.size(), "PCIe link"),
                   degraded.size() == 1 ? "runs" : "run"),
       some_of(parts, 4) + ".",
       fmt::format("Up to {} of the device's bandwidth.", format_percent(1 - worst)),
       by_design ? advice_for_a_link_by_design
                 : "Reseat the card and its riser, and check how many lanes the slot is wired for.",
       std::ranges::any_of(degraded, may_slow_when_idle) ? Reach::gpus : Reach::nothing});
}

}  // namespace

void check_events_and_links(Findings& findings, const Platform& platform) {
  check_memory_errors(findings, platform);
  check_corrupted_pages(findings, platform);
  check_thermal_throttling(findings, platform);
  check_links(findings, platform.links);
}

}  // namespace cubeprobe::health
