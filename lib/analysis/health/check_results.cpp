// Findings about the machine's figures as a whole.

#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/usual.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::health {
namespace {

// Healthy servers read at 67% to 93% of their bus rate.
constexpr double least_usual_share = 0.67;

// What the workers could at least have read from a faster memory. A CPU with few cores, or few
// clusters, can't saturate its bus however healthy it is.
double least_demand(const Figures& read, const DeviceReport& cpu) {
  constexpr double slowest_core_rate = 6e9;
  const std::vector<Cpu>& usable = cpu.machine.topology.cpus;
  const std::size_t workers = std::ranges::max(read.shapes(), {}, &Point::workers).workers;
  const std::span<const Cpu> used = std::span(usable).first(std::min(workers, usable.size()));
  const auto count = [&](unsigned Cpu::* member) {
    return static_cast<double>(group_by(used, member).size());
  };
  const double cluster_rate = family_of(cpu).cluster_rate;
  const double of_cores = count(&Cpu::core) * slowest_core_rate;
  return cluster_rate > 0 ? std::min(of_cores, count(&Cpu::cluster) * cluster_rate) : of_cores;
}

void check_share_of_bus(Findings& findings, const Report& report, const DeviceReport& cpu) {
  const Figures* const read = trusted_figures(report, Subject::memory_read);
  const Topology& topology = cpu.machine.topology;
  // A part of the machine has only a part of the bus, even within a package.
  const bool reaches_all =
      !policy_as_workload(cpu.machine) && remote_workers(cpu.machine, topology.cpus) == 0 &&
      2 * topology.cpus.size() >= topology.installed_cpus &&
      group_by(topology.cpus, &Cpu::node).size() >= (cpu.platform ? cpu.platform->numa_nodes : 0);
  if (read == nullptr || !read->bus_rate || is_guest(cpu) || !reaches_all) return;
  const double bus = *read->bus_rate;
  const double value = read->fastest.value;
  const double expected = std::min(least_usual_share * bus, least_demand(*read, cpu));
  if (value >= 0.8 * expected) return;
  findings.push_back(
      {"low-share-of-bus", value < 0.6 * expected ? Severity::fault : Severity::warning,
       fmt::format("Memory reads at only {} of its bus rate.", format_percent(value / bus)),
       fmt::format("The read is {} of {}. Healthy servers reach 67% to 93%.",
                   format_rate(value, "B/s"), format_rate(bus, "B/s")),
       fmt::format("At least {} of the memory's bandwidth.", format_percent(1 - value / expected)),
       "In the firmware, check memory interleaving, mirroring and the power profile, and look for "
       "hot or disabled modules.",
       Reach::memory});
}

// Other machines differ in ways that can't be seen from here, so this is never more than a note.
void check_usual_read(Findings& findings, const Report& report, const DeviceReport& cpu) {
  const auto names_a_cause = [](const Finding& each) {
    return each.reach == Reach::memory && each.severity != Severity::note;
  };
  const auto read =
      std::ranges::any_of(findings, names_a_cause) ? std::nullopt : read_beside_usual(report);
  if (!read || read->rate >= read->usual.low || read->is_in_doubt) return;
  findings.push_back(
      {"under-usual-read", Severity::note,
       "Memory reads more slowly than on most machines with such CPUs.", read->sentence(),
       fmt::format("About {} less bandwidth than their median of {:.0f} GB/s.",
                   format_percent(1 - read->rate / read->usual.median), read->usual.median / 1e9),
       is_guest(cpu)
           ? "The host may be crowded, or two vCPUs may be threads of one core. Sweep again later, "
             "or on another instance."
           : "Those are rented servers, mostly with every channel filled. Look for empty channels, "
             "slow modules or a power-saving setting.",
       Reach::memory});
}

// A CPU that is told that it is too hot, or that its power has failed, drops to 400 or 800 MHz.
void check_clock(Findings& findings, const Report& report, const DeviceReport& cpu) {
  constexpr double lowest_healthy_hertz = 0.9e9;
  const Figures* const peak = trusted_figures(report, Subject::core_rates);
  if (!is_bare_metal(cpu) || peak == nullptr || !peak->cores) return;
  const double hertz = peak->cores->clock_hz;
  if (hertz >= lowest_healthy_hertz) return;
  findings.push_back({"low-clock", Severity::fault, "The CPUs have a very low clock under load.",
                      fmt::format("Their clock measures {}.", format_rate(hertz, "Hz")),
                      "Most of the machine's speed.",
                      "Check the power supplies, the cooling and the governor."});
}

void check_soak_length(Findings& findings, const Report& report) {
  const std::optional<Seconds> asked = unfinished_length(report);
  if (!asked || has_fault(findings)) return;
  // A soak that is killed can't save how long it ran.
  const std::string evidence =
      report.duration() == Seconds{}
          ? fmt::format("It was to run for {}, and saved no figures.", format_age(*asked))
          : fmt::format("It ran for {} of {}.", format_age(report.duration()), format_age(*asked));
  findings.push_back({"soak-cut-short", Severity::warning, "The soak was stopped early.", evidence,
                      "A fault that takes longer to show would have been missed.",
                      "Run it again to its end.", Reach::nothing});
}

void check_quota(Findings& findings, const Report& report) {
  std::vector<std::string> throttled;
  for (const Result& result : report.results) {
    if (result.figures() != nullptr && result.figures()->doubts.has(Doubt::throttled))
      throttled.push_back(result.name());
  }
  if (throttled.empty()) return;
  findings.push_back({"quota-throttling", Severity::warning,
                      "A CPU quota stopped the workers during the measurements.",
                      fmt::format("The control group was throttled in {}.", some_of(throttled, 4)),
                      "Those figures are the quota's, and the hardware can do more.",
                      "Raise the container's CPU limit, or use fewer workers."});
}

}  // namespace

void check_results(Findings& findings, const Report& report, const DeviceReport& cpu) {
  check_share_of_bus(findings, report, cpu);
  check_usual_read(findings, report, cpu);
  check_clock(findings, report, cpu);
  check_soak_length(findings, report);
  check_quota(findings, report);
}

}  // namespace cubeprobe::health
