#include "lib/report/memory_bus.hpp"

#include <algorithm>
#include <set>

#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/memory_speed.hpp"

namespace cubeprobe {
namespace {

Bytes bytes_in(std::span<const MemorySlot> slots) {
  Bytes total = 0;
  for (const MemorySlot& slot : slots) total += slot.bytes;
  return total;
}

// The kernel and the firmware keep up to 3% of the memory, and integrated graphics some GiB.
Bytes missing_memory(Bytes installed, Bytes usable) {
  return usable > 0 && usable + installed / 25 + 4 * gib < installed ? installed - usable : 0;
}

Bytes smallest_of(std::span<const MemorySlot> modules) {
  return std::ranges::min(modules, {}, &MemorySlot::bytes).bytes;
}

// Whether a kernel with `usable` memory has all of `installed`. Its table of pages takes up to 1.6%
// of it. The margin beyond that is as wide as it can be while one of `modules` would be missed.
bool accounts_for(Bytes usable, Bytes installed, std::span<const MemorySlot> modules) {
  const Bytes margin =
      std::max(installed / 45 + 2 * gib, installed / 64 + smallest_of(modules) / 4 * 3);
  return usable <= installed && usable + margin >= installed &&
         missing_memory(installed, usable) == 0;
}

// The widths that firmware gives for LPDDR and HBM are not to be trusted. A module of no named type
// is taken for DDR only if it is not soldered, and the CPU is known to have such channels.
bool is_ddr(const MemorySlot& module, const CpuFamily& family) {
  if (!module.type.empty()) return module.type.starts_with("DDR");
  const std::string& form = module.form_factor;
  return family.channels > 2 || (family.channels > 0 && (form.empty() || form.ends_with("DIMM")));
}

// A CAMM, or memory that is soldered to both channels, may be listed as one module.
bool fills_two_channels(const MemorySlot& module) {
  const std::string labels = lower_case(module.form_factor + module.locator + module.bank);
  return module.data_bits == 128 || labels.find("camm") != std::string::npos;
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

// What the fullest of the listed channels holds. If the labels name no channels, that is taken to
// be one module of each size.
Bytes bytes_on_a_channel(const std::optional<ChannelUse>& named,
                         std::span<const MemorySlot> modules) {
  if (named) return std::ranges::max(named->filled, {}, &FilledChannel::bytes).bytes;
  std::set<Bytes> sizes;
  Bytes total = 0;
  for (const MemorySlot& module : modules) {
    if (sizes.insert(module.bytes).second) total += module.bytes;
  }
  return total;
}

// Takes the unlisted channels to be either empty or filled like the listed ones, and counts them by
// the kernel's memory.
void infer_channels(MemoryBus& bus, const Platform& platform, std::span<const MemorySlot> slots) {
  const Bytes usable = platform.dram_in_use();
  if (!bus.channels || usable <= bytes_in(bus.modules)) return;
  const std::size_t channels = *bus.channels;
  const auto named = named_channels(slots, platform.packages, channels / platform.packages);
  const Bytes listed = std::max<Bytes>(bytes_on_a_channel(named, bus.modules), 1);
  // All the listed slots may be the first of their channels.
  const Bytes each = listed * divide_up(usable, listed * channels);
  const bool is_full = accounts_for(usable, channels * each, bus.modules);
  // A lack proves nothing if it isn't known why the list is short, or if nodes without CPUs may
  // have some of the DRAM.
  if (!is_full && (!platform.slots_cut || platform.memory_without_cpus > 0)) return;
  bus.inferred_channel_bytes = each;
  const std::size_t count = is_full ? channels : divide_up(usable, each);
  // Where a channel has several modules, missing ones may be from different channels.
  const bool may_be_empty =
      each == smallest_of(bus.modules) || (named && !named->slots_of_empty_channels.empty());
  if (is_full || (may_be_empty && accounts_for(usable, count * each, bus.modules) &&
                  (!named || named->filled.size() <= count)))
    bus.filled.emplace(count, FilledChannel{.bytes = each});
}

void find_channels(MemoryBus& bus, const Platform& platform, std::span<const MemorySlot> slots,
                   std::size_t in_each) {
  const Bytes usable = platform.dram_in_use();
  const Bytes listed = bytes_in(platform.slots);
  // Slots that were cut off are empty, if the listed ones have just the kernel's memory.
  bus.has_unlisted_modules = platform.slots_cut
                                 ? !accounts_for(usable, bytes_in(bus.modules), bus.modules)
                                 : usable > listed;
  if (bus.has_unlisted_modules) {
    bus.filled = filled_by_edac(platform, bus.channels.value_or(0));
    // Persistent memory may be the kernel's too, with the DRAM as its cache.
    if (!bus.filled && listed == bytes_in(bus.modules)) infer_channels(bus, platform, slots);
  } else if (bus.modules.size() == 1 && fills_two_channels(bus.modules.front())) {
    bus.filled.emplace(std::min<std::size_t>(2, bus.channels.value_or(2)));
  } else if (auto use = channel_use(slots, platform.packages, in_each)) {
    bus.filled = std::move(use->filled);
    bus.slots_of_empty_channels = std::move(use->slots_of_empty_channels);
  }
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
  const CpuFamily family = family_of(cpu);
  if (family.channels * platform.packages > 0) bus.channels = family.channels * platform.packages;

  std::vector<MemorySlot> slots = platform.slots;
  for (MemorySlot& slot : slots) {
    if (slot.type == "Non-volatile") slot.bytes = 0;
    if (slot.bytes == 0) continue;
    if (!is_ddr(slot, family)) return {};
    if (family.channels == 0 && slot.data_bits > 0 && slot.data_bits < 64) return {};
    bus.modules.push_back(slot);
  }
  if (!bus.modules.empty()) {
    bus.type = bus.modules.front().type;
    bus.missing = missing_memory(bytes_in(bus.modules),
                                 platform.memory == 0 ? 0 : platform.memory + platform.set_aside);
    bus.speed_mts = running_mts(bus.modules);
    find_channels(bus, platform, slots, family.channels);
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
