#include "lib/io/views/layout/platform.hpp"

#include "lib/base/text.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/memory_bus.hpp"

namespace cubeprobe::views {
namespace {

constexpr std::array counted_events{
    std::pair("corrected memory errors", &EventCounts::corrected_errors),
    std::pair("uncorrected memory errors", &EventCounts::uncorrected_errors),
    std::pair("thermal throttles", &EventCounts::thermal_throttles)};

std::string known_parts(std::vector<std::string> parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return joined(parts, separator);
}

std::string machine_text(const Platform& platform) {
  std::string name = known_parts({platform.vendor, platform.product}, " ");
  if (!platform.hypervisor) return name;
  return known_parts({name, *platform.hypervisor == "unknown" ? "virtual machine"
                                                              : *platform.hypervisor + " guest"});
}

std::string modules_text(const MemoryBus& bus, std::size_t slots) {
  std::map<Bytes, std::size_t> counts;
  for (const MemorySlot& module : bus.modules) ++counts[module.bytes];
  std::vector<std::string> parts;
  for (const auto& [bytes, count] : counts)
    parts.push_back(fmt::format("{} x {}", count, format_size(bytes)));
  if (parts.empty()) return "";
  return joined(parts, " and ") + (bus.has_unlisted_modules ? ", and more that are not listed"
                                                            : " in " + counted(slots, "slot"));
}

std::string channels_text(const MemoryBus& bus) {
  if (!bus.filled)
    return bus.channels
               ? fmt::format("{}, of which it is unknown how many are filled", *bus.channels)
               : "";
  return bus.channels ? fmt::format("{} of {} channels filled", bus.filled->size(), *bus.channels)
                      : counted(bus.filled->size(), "channel") + " filled";
}

std::string speed_text(const MemoryBus& bus) {
  return bus.speed_mts ? known_parts({bus.type, fmt::format("{} MT/s", *bus.speed_mts)}, " at ")
                       : bus.type;
}

std::string scaling_text(const DeviceReport& cpu, const FrequencyScaling& scaling) {
  std::string boost;
  if (scaling.boost) boost = *scaling.boost ? "boost on" : "boost off";
  return known_parts({cpu.conditions.governor, scaling.driver, scaling.energy_preference, boost});
}

}  // namespace

std::vector<Fact> platform_facts(const DeviceReport& cpu) {
  if (!cpu.platform) return {};
  const Platform& platform = *cpu.platform;
  const MemoryBus bus = memory_bus_of(cpu);
  const auto rate = bus.rate();
  const bool has_nodes = platform.packages > 0 && platform.numa_nodes >= platform.packages;
  std::string packages = platform.packages > 0 ? std::to_string(platform.packages) : "";
  if (has_nodes)
    packages +=
        ", with " + counted(platform.numa_nodes / platform.packages, "NUMA node") + " in each";
  std::vector<Fact> facts{
      {"machine", machine_text(platform)},
      {"CPU family", family_of(cpu).name},
      {"packages", packages},
      {"memory modules", modules_text(bus, platform.slots.size())},
      {"memory channels", channels_text(bus)},
      {"memory speed", speed_text(bus)},
      {"bus rate", rate ? format_rate(*rate, "B/s") : ""},
      {"clock scaling", scaling_text(cpu, platform.scaling)},
      {"huge pages", cpu.conditions.transparent_huge_pages},
      {"PCIe links",
       platform.links.empty() ? "" : fmt::format("{} checked", platform.links.size())}};
  for (const auto& [name, member] : counted_events) {
    const auto count = platform.counts_after.value_or(platform.counts).*member;
    facts.push_back({name, count ? std::to_string(*count) : ""});
  }
  for (Fact& fact : facts) {
    if (fact.value.empty()) fact.value = "unknown";
  }
  return facts;
}

std::string gpu_sentence(const DeviceReport& device) {
  if (!device.gpu || device.gpu->pci_address.empty()) return {};
  std::vector parts{"At " + device.gpu->pci_address};
  const GpuStatus status = device.gpu_status.value_or(GpuStatus{});
  if (const auto& link = status.link)
    parts.push_back(fmt::format("PCIe {}.0 x{}", link->generation, link->lanes));
  if (status.clock_hz) parts.push_back(format_rate(*status.clock_hz, "Hz"));
  if (status.celsius) parts.push_back(format_rate(*status.celsius, "°C"));
  return joined(parts) + ".";
}

std::string platform_sentence(const DeviceReport& cpu) {
  if (!cpu.platform) return {};
  const MemoryBus bus = memory_bus_of(cpu);
  const auto rate = bus.rate();
  std::string text =
      known_parts({machine_text(*cpu.platform), bus.filled ? channels_text(bus) : "",
                   speed_text(bus), rate ? "a bus of " + format_rate(*rate, "B/s") : ""});
  if (text.starts_with("virtual")) text.front() = 'V';
  return text.empty() ? "" : text + ".";
}

std::string counts_sentence(const DeviceReport& cpu) {
  if (!cpu.platform || !cpu.platform->counts_after) return {};
  std::vector<std::string> parts;
  for (const auto& [name, member] : counted_events) {
    const auto before = cpu.platform->counts.*member;
    const auto after = *cpu.platform->counts_after.*member;
    if (before && after) parts.push_back(fmt::format("{} from {} to {}", name, *before, *after));
  }
  return parts.empty() ? "The kernel offers no counts of memory errors or thermal throttles here."
                       : fmt::format("During the soak, the counts went: {}.", joined(parts, "; "));
}

}  // namespace cubeprobe::views
