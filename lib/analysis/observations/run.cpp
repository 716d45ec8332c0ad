#include "lib/analysis/observations/run.hpp"

#include <algorithm>
#include <set>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "lib/report/memory_bus.hpp"
#include "lib/report/trust.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe {
namespace {

// The budget, the devices and the choice of CPUs are no part of a workload.
constexpr std::array workload_keys{"probe",     "access", "workers", "size",      "isa",
                                   "op",        "dtype",  "shape",   "axis",      "routine",
                                   "blueprint", "pin",    "spin",    "scheduler", "duration"};

// The result's value, scaled along its curve of workers.
std::optional<double> one_workers_value(const Figures& figures) {
  const std::span<const Point> shapes = figures.shapes();
  const auto one = std::ranges::find(shapes, 1U, &Point::workers);
  const auto fastest = std::ranges::find(shapes, figures.fastest.workers, &Point::workers);
  if (one == shapes.end()) return std::nullopt;
  return fastest == shapes.end() ? one->value : one->value / fastest->value * figures.value();
}

Observation observation_of(const Report& report, const Trust& trust, const Result& result) {
  Observation seen{quantity_of(result), result.version, result.footprint_bytes,
                   result.exceeds_cache};
  const Figures* const figures = result.figures();
  if (figures == nullptr) {
    seen.no_figure = *result.no_figure();
    return seen;
  }
  seen.value = figures->value();
  seen.is_printed = figures->fastest.variant == printed_variant;
  seen.doubts = trust.doubts_of(result);
  seen.spread = figures->sampling.spread;
  seen.load = figures->load;
  seen.placement = figures->host_placement;
  // What keeps to its own cores depends on whether they are shared, and not on their distance.
  if (seen.placement && result.core_bound) seen.placement = without_latency(*seen.placement);
  if (!result.id.is_users()) seen.on_one_worker = one_workers_value(*figures);
  seen.pages = figures->pages;
  const DeviceReport* const device = find_device(report, result.id.device);
  if (device != nullptr && result.footprint_bytes > 0)
    seen.huge_share_of_device = device->huge_page_share;
  return seen;
}

// Coarse, because the share varies by a few percent from run to run.
std::string huge_pages_granted(double share) {
  if (share < 0.1) return "none";
  return share > 0.9 ? "all" : "some";
}

NamedValues settings_of_cpu(const DeviceReport& cpu) {
  const Conditions& conditions = cpu.conditions;
  const auto& [topology, limits] = cpu.machine;
  std::set<unsigned> cores;
  for (const Cpu& each : topology.cpus) cores.insert(each.core);
  NamedValues found{
      {"kernel", conditions.kernel},
      {"firmware", conditions.firmware},
      {"microcode", conditions.microcode},
      {"governor", conditions.governor},
      {"power source", conditions.power_source},
      {"transparent huge pages", conditions.transparent_huge_pages},
      {"cores", cores.empty() ? "" : std::to_string(cores.size())},
      {"CPU quota", limits.quota ? fmt::format("{:.3g}", limits.quota->cpus) : "none"},
      {"memory limit", limits.memory ? format_size(*limits.memory) : "none"}};
  if (cpu.huge_page_share) found["huge pages granted"] = huge_pages_granted(*cpu.huge_page_share);
  if (const auto& platform = cpu.platform) {
    const MemoryBus bus = memory_bus_of(cpu);
    found.insert({{"product", platform->product},
                  {"hypervisor", platform->hypervisor.value_or("none")},
                  {"memory bus", bus.rate() ? bus.name() : ""},
                  {"energy preference", platform->scaling.energy_preference}});
    if (const auto boost = platform->scaling.boost) found["boost"] = *boost ? "on" : "off";
  }
  return found;
}

}  // namespace

Quantity quantity_of(const Result& result) {
  return {result.id,
          result.name(),
          result.unit,
          result.higher_is_better,
          result.description.kind,
          result.core_bound};
}

const Observation* Run::find(const ResultId& id) const {
  const auto found = std::ranges::find(results, id, &Observation::id);
  return found == results.end() ? nullptr : &*found;
}

Doubts Run::load_near(const Quantity& result) const {
  Doubts doubts;
  for (const Observation& other : results) {
    if (other.id.device != result.id.device && !result.id.is_users()) continue;
    const auto through = other.load.value_or(Load{}).through;
    const bool on_cores =
        other.core_bound || through.value_or(Interference::memory) != Interference::memory;
    if (other.doubts.has(Doubt::busy) && (on_cores || !result.core_bound)) doubts.add(Doubt::busy);
    if (other.doubts.has(Doubt::throttled)) doubts.add(Doubt::throttled);
  }
  return doubts;
}

Run run_of(const Report& report) {
  Run run{.report = &report,
          .host = report.host,
          .created_at = report.created_at,
          .is_soak = is_soak(report),
          .method = report.method,
          .hardware = inventory_of(report),
          .facts = device_facts(report.devices.front()),
          .settings = settings_of(report),
          .labels = report.labels,
          .failed_backends = report.backends,
          .findings = health::findings_of(report)};
  for (const char* const key : workload_keys) {
    if (report.config.contains(key)) run.workload[key] = option_text(report.config.at(key));
  }
  if (const DeviceReport* const cpu = find_device(report, "cpu")) {
    run.memory_policy = policy_as_workload(cpu->machine);
    run.is_guest = is_guest(*cpu);
  }
  const Trust trust(report);
  run.results.reserve(report.results.size());
  for (const Result& result : report.results)
    run.results.push_back(observation_of(report, trust, result));
  // The user's benchmark has no witness, and most likely ran in the placement of the rest.
  const std::vector<HostPlacement> placements = placements_in(report);
  for (Observation& seen : run.results) {
    if (seen.id.is_users() && !placements.empty()) seen.placement = placements.front();
  }
  return run;
}

std::vector<Run> runs_of(std::span<const Report> reports) {
  std::vector<Run> runs;
  for (const Report& report : reports) runs.push_back(run_of(report));
  return runs;
}

Runs addresses_of(std::span<const Run> runs) {
  Runs addresses;
  for (const Run& run : runs) addresses.push_back(&run);
  return addresses;
}

std::string option_text(const ConfigValue& value) {
  if (const auto* const list = std::get_if<std::vector<std::string>>(&value))
    return joined(std::set(list->begin(), list->end()), ",");
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

NamedValues settings_of(const Report& report) {
  NamedValues found{{"cubeprobe", report.version}};
  if (const DeviceReport* const cpu = find_device(report, "cpu")) {
    found.merge(settings_of_cpu(*cpu));
    // Only a measurement shows whether pinning works.
    if (std::ranges::count(report.results, Status::ok, &Result::status) > 0)
      found["pinned"] = cpu->pinned ? "yes" : "no";
  }
  for (const DeviceReport& device : report.devices) {
    if (!device.gpu) continue;
    found[device.id + " driver"] = device.gpu->driver;
    if (const auto bus = device.gpu->bus_rate)
      found[device.id + " bus rate"] = format_rate(*bus, "B/s");
  }
  for (auto& [what, value] : found) {
    if (value.empty()) value = "unknown";
  }
  return found;
}

}  // namespace cubeprobe
