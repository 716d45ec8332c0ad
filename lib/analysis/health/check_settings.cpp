// Findings about the kernel's settings.
#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe::health {
namespace {

bool lists(const std::string& list, const char* item) {
  return std::ranges::count(split(list, ','), item) > 0;
}

void check_governor(Findings& findings, const std::string& governor,
                    const FrequencyScaling& scaling) {
  const bool prefers_power = lists(scaling.energy_preference, "power") ||
                             lists(scaling.energy_preference, "balance_power");
  if (!lists(governor, "powersave") && !lists(governor, "conservative") && !prefers_power) return;
  // With these two drivers the CPU chooses its own clock, and "powersave" is the usual setting.
  const bool automatic = scaling.driver == "intel_pstate" || scaling.driver == "amd-pstate-epp";
  const bool at_lowest = lists(governor, "powersave") && !automatic && !scaling.driver.empty();
  std::vector<std::string> facts{"The governor is " + (governor.empty() ? "unknown" : governor)};
  if (!scaling.driver.empty()) facts.push_back("the driver " + scaling.driver);
  if (!scaling.energy_preference.empty())
    facts.push_back("the energy preference " + scaling.energy_preference);
  findings.push_back(
      {"power-saving-governor", at_lowest || prefers_power ? Severity::warning : Severity::note,
       at_lowest ? "The governor holds CPUs at their lowest clock."
                 : "The CPUs are set to save power.",
       joined(facts) + ".",
       at_lowest ? "Often half of the CPUs' speed, or more."
                 : "Short bursts of work run at a lower clock. Sustained work loses less.",
       "Run `cpupower frequency-set -g performance` as root."});
}

void check_clock_limit(Findings& findings, const std::string& governor,
                       const FrequencyScaling& scaling) {
  const double share = scaling.limit_share.value_or(1);
  if (scaling.boost == false) {
    findings.push_back(
        {"boost-disabled", Severity::note, "The CPUs' boost clock is switched off.",
         "The cpufreq driver says so.", "The CPUs never exceed their base clock.",
         "Unless that is intended, enable boost or turbo in the firmware or cpufreq."});
  }
  const bool is_held = lists(governor, "userspace");
  if (share < 0.9) {
    findings.push_back(
        {"clock-limited", Severity::warning, "A limit has been set on the CPUs' clock.",
         fmt::format("{} {} of what the driver offers.",
                     is_held ? "The userspace governor holds it at" : "scaling_max_freq is",
                     format_percent(share)),
         fmt::format("Up to {} of those CPUs' speed.", format_percent(1 - share)),
         is_held ? "Run `cpupower frequency-set -g performance` as root."
                 : "Raise it with `cpupower frequency-set -u`. If it falls again, check the "
                   "cooling and the "
                   "firmware's power cap."});
  }
}

void check_huge_pages(Findings& findings, const DeviceReport& cpu) {
  const bool disabled = cpu.conditions.transparent_huge_pages == "never";
  const double granted = cpu.huge_page_share.value_or(disabled ? 0 : 1);
  if (granted >= 0.1) return;
  findings.push_back(
      {"no-huge-pages", Severity::warning, "Programs get no transparent huge pages.",
       disabled ? "/sys/kernel/mm/transparent_hugepage/enabled is set to never."
                : fmt::format("The kernel granted {} of those that were asked for.",
                              format_percent(granted)),
       "Scattered accesses to large arrays wait for page walks. Streaming loses little.",
       disabled ? "Set it to madvise, unless a database on this machine needs it off."
                : "Free or compact the memory, and check that the service manager or container "
                  "runtime doesn't forbid them.",
       Reach::memory});
}

}  // namespace

void check_settings(Findings& findings, const DeviceReport& cpu) {
  const FrequencyScaling scaling = cpu.platform ? cpu.platform->scaling : FrequencyScaling{};
  check_governor(findings, cpu.conditions.governor, scaling);
  check_clock_limit(findings, cpu.conditions.governor, scaling);
  check_huge_pages(findings, cpu);
}

}  // namespace cubeprobe::health
