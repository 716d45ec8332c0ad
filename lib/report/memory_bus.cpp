#include "lib/report/memory_bus.hpp"

#include <algorithm>
#include <set>

#include "lib/machine/memory.hpp"
#include "lib/report/cpu_family.hpp"

namespace cubeprobe {
namespace {

// Older firmware gives the clock in MHz, which is half the transfer rate, and can't be told from a
// module that really runs that slowly.
bool is_credible_speed(const MemorySlot& module) {
  const std::map<std::string, std::pair<unsigned, unsigned>> ranges{
      {"DDR3", {800, 3200}}, {"DDR4", {1600, 5600}}, {"DDR5", {3200, 17600}}, {"", {1600, 17600}}};
  const unsigned speed = module.configured_mts;
  const auto range = ranges.find(module.type);
  const bool halved = 2 * speed + 2 >= module.rated_mts && 2 * speed <= module.rated_mts + 2;
  return range != ranges.end() && speed >= range->second.first && speed <= range->second.second &&
         !halved;
}

// The kernel and the firmware keep up to 3% of the memory, and integrated graphics some GiB.
Bytes missing_memory(std::span<const MemorySlot> modules, Bytes usable) {
  Bytes installed = 0;
  for (const MemorySlot& module : modules) installed += module.bytes;
  return usable > 0 && usable + installed / 25 + 4 * gib < installed ? installed - usable : 0;
}

std::optional<std::vector<FilledChannel>> filled_by_edac(const Platform& platform,
                                                         std::size_t channels) {
  std::map<std::pair<unsigned, unsigned>, Bytes> sizes;
  for (const EdacModule& module : platform.edac_modules) {
    if (module.channel) sizes[{module.controller, *module.channel}] += module.bytes;
  }
  if (sizes.empty() || sizes.size() > channels) return std::nullopt;
  std::vector<FilledChannel> filled;
  for (const auto& [channel, bytes] : sizes) filled.push_back({.bytes = bytes});
  return filled;
}

}  // namespace

std::optional<std::size_t> MemoryBus::channels_filled() const {
  return filled ? std::optional(filled->size()) : std::nullopt;
}

std::optional<double> MemoryBus::rate() const {
  constexpr double bytes_per_transfer = 8;
  // There is no telling which channels the missing memory is on.
  if (!filled || !speed_mts || missing > 0) return std::nullopt;
  return static_cast<double>(filled->size()) * *speed_mts * 1e6 * bytes_per_transfer;
}

std::string MemoryBus::name() const {
  return fmt::format("{}x{}-{}", channels_filled().value_or(0), type.empty() ? "DDR" : type,
                     speed_mts.value_or(0));
}

MemoryBus memory_bus_of(const DeviceReport& cpu) {
  MemoryBus bus;
  if (!cpu.platform || cpu.platform->hypervisor) return bus;
  const Platform& platform = *cpu.platform;
  const std::size_t in_each = family_of(cpu).value_or(CpuFamily{}).channels;
  if (in_each * platform.packages > 0) bus.channels = in_each * platform.packages;

  std::vector<MemorySlot> slots = platform.slots;
  for (MemorySlot& slot : slots) {
    if (slot.type == "Non-volatile") slot.bytes = 0;
    if (slot.bytes == 0) continue;
    // The widths that firmware gives for LPDDR and HBM are not to be trusted. Memory of no named
    // type is taken for DDR only on a CPU that is known to have such channels.
    if (slot.type.empty() ? in_each == 0 : !slot.type.starts_with("DDR")) return {bus.channels};
    if (in_each == 0 && slot.data_bits > 0 && slot.data_bits < 64) return {};
    bus.modules.push_back(slot);
  }
  if (!bus.modules.empty()) {
    bus.type = bus.modules.front().type;
    bus.missing = missing_memory(bus.modules, platform.memory);
    bus.filled = filled_channels(slots, platform.packages, in_each);
    if (std::ranges::all_of(bus.modules, is_credible_speed))
      bus.speed_mts = std::ranges::min(bus.modules, {}, &MemorySlot::configured_mts).configured_mts;
  }
  if (!bus.filled) bus.filled = filled_by_edac(platform, bus.channels.value_or(0));
  return bus;
}

std::optional<double> usable_bus_rate(const DeviceReport& cpu, const MemoryBus& bus) {
  const auto rate = bus.rate();
  if (!rate || !bus.filled || !cpu.platform || policy_as_workload(cpu.machine)) return std::nullopt;
  const std::size_t installed = cpu.platform->packages;
  const std::size_t used = group_by(cpu.machine.topology.cpus, &Cpu::package).size();
  if (used >= installed) return rate;
  // The labels' numbers for the packages need not be the kernel's, so all must be filled alike.
  const std::vector<FilledChannel>& filled = *bus.filled;
  const auto has_equal_share = [&](const FilledChannel& channel) {
    const auto in_package = std::ranges::count(filled, channel.package, &FilledChannel::package);
    return static_cast<std::size_t>(in_package) * installed == filled.size();
  };
  if (filled.size() != bus.channels && !std::ranges::all_of(filled, has_equal_share))
    return std::nullopt;
  return *rate * static_cast<double>(used) / static_cast<double>(installed);
}

}  // namespace cubeprobe
