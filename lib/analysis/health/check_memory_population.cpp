// Findings about how the memory's channels are filled.
#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/memory_bus.hpp"

namespace cubeprobe::health {
namespace {

// Where slots share a locator, only the bank tells them apart.
std::string slot_list(std::span<const MemorySlot> some, const Platform& platform) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> names;
  for (const MemorySlot& slot : some) {
    const bool is_unique =
        std::ranges::count(platform.slots, slot.locator, &MemorySlot::locator) == 1;
    names.push_back(is_unique || slot.bank.empty() ? slot.locator : slot.bank + " " + slot.locator);
  }
  return some_of(names, most_named);
}

constexpr std::string_view to_see_all_slots =
    "Run `dmidecode -t memory` as root to see all the slots.";

std::string inference_text(const MemoryBus& bus, const Platform& platform) {
  constexpr double usual_share_of_kernel = 0.98;
  const double channels = static_cast<double>(platform.dram_in_use()) / usual_share_of_kernel /
                          static_cast<double>(bus.inferred_channel_bytes);
  return fmt::format(
      "Only some of the slots are listed, with {} on a channel. The kernel has {}, which with its "
      "own reserve is that of about {:.1f} such channels.",
      format_size(bus.inferred_channel_bytes), format_size(platform.dram_in_use()), channels);
}

std::string population_text(const MemoryBus& bus, const Platform& platform, std::size_t empty) {
  if (bus.inferred_channel_bytes > 0) return ". " + inference_text(bus, platform);
  if (bus.modules.empty() || bus.has_unlisted_modules)
    return " and the modules that the kernel's EDAC driver lists.";
  if (bus.slots_of_empty_channels.size() == empty) {
    return fmt::format(". Nothing is on the channel of {}.",
                       slot_list(bus.slots_of_empty_channels, platform));
  }
  return fmt::format(" and {} in {}.", bus.modules.size() == 1 ? "a module" : "modules",
                     slot_list(bus.modules, platform));
}

std::string filling_advice(const MemoryBus& bus, const Platform& platform, std::size_t filled) {
  constexpr std::string_view fill =
      "Put an equal module on every channel. If one was fitted, reseat or replace it.";
  if (bus.has_unlisted_modules) return fmt::format("{} {}", to_see_all_slots, fill);
  if (bus.modules.size() > filled)
    return "Move a module from a channel that has two to an empty one, as the board's manual "
           "shows.";
  if (platform.slots.empty() || platform.slots.size() >= bus.channels) return std::string(fill);
  if (platform.slots.size() > bus.modules.size()) {
    return fmt::format("The board has only {}, so only another board can use them all.",
                       counted(platform.slots.size(), "slot"));
  }
  // Some firmware leaves out the slots that are empty.
  return "The firmware lists no free slot. If the board has one, put an equal module in it; "
         "otherwise only another board can use every channel.";
}

void check_empty_channels(Findings& findings, const MemoryBus& bus, const Platform& platform,
                          const CpuFamily& family) {
  // Even where the labels are unclear, each module fills at most one channel.
  const std::size_t filled =
      bus.channels_filled().value_or(bus.has_unlisted_modules ? 0 : bus.modules.size());
  const std::size_t enough = family.enough_channels * platform.packages;
  if (!bus.channels || filled == 0 || filled >= enough) return;
  const std::size_t empty = *bus.channels - filled;
  findings.push_back(
      {"empty-memory-channels", Severity::warning,
       fmt::format("{}{} of {} memory channels {} no DRAM.", bus.filled ? "" : "At least ", empty,
                   *bus.channels, empty == 1 ? "has" : "have"),
       fmt::format("{} has {} channels in each package, and the machine has {}{}", family.name,
                   family.channels, counted(platform.packages, "package"),
                   population_text(bus, platform, empty)),
       fmt::format("Memory has at most {} of the bandwidth that the CPU allows.",
                   format_percent(static_cast<double>(filled) / static_cast<double>(enough))),
       filling_advice(bus, platform, filled), Reach::memory});
}

// "8 x 32 GiB, 2 x 64 GiB", or nothing if all the values are equal.
template <typename Key, typename Format>
std::string unequal(const std::map<Key, std::size_t>& counts, Format format) {
  std::vector<std::string> parts;
  for (const auto& [key, count] : counts) parts.push_back(format(key, count));
  return parts.size() > 1 ? joined(parts) : "";
}

void check_missing_memory(Findings& findings, const MemoryBus& bus, const Platform& platform) {
  if (bus.missing == 0) return;
  findings.push_back(
      {"missing-memory", Severity::warning, "The system uses less memory than is installed.",
       fmt::format("The modules hold {}, and the kernel has {}.",
                   format_size(platform.memory + platform.set_aside + bus.missing),
                   format_size(platform.memory)),
       "That memory, and the bandwidth of any channel that has been switched off.",
       "Look in the firmware's log for a disabled module, and in its settings for mirroring.",
       Reach::memory});
}

// Empty if the channels are filled evenly, or if that is not known.
std::string unevenness(const MemoryBus& bus, const Platform& platform) {
  if (!bus.filled) return bus.inferred_channel_bytes > 0 ? inference_text(bus, platform) : "";
  const std::size_t installed_packages = platform.packages;
  std::map<Bytes, std::size_t> by_size;
  std::map<std::string, std::size_t> in_package;
  for (const auto& [package, bytes] : *bus.filled) {
    if (bytes > 0) ++by_size[bytes];
    ++in_package[package];
  }
  std::map<std::size_t, std::size_t> by_count;
  for (const auto& [package, count] : in_package) ++by_count[count];
  if (!in_package.contains("") && in_package.size() < installed_packages)
    by_count[0] = installed_packages - in_package.size();
  std::string evidence = unequal(by_count, [](std::size_t filled, std::size_t packages) {
    return fmt::format("{} with {} filled", counted(packages, "package"),
                       counted(filled, "channel"));
  });
  if (evidence.empty()) {
    evidence = unequal(by_size, [](Bytes bytes, std::size_t channels) {
      return fmt::format("{} with {}", counted(channels, "channel"), format_size(bytes));
    });
  }
  return evidence.empty() ? "" : fmt::format("The machine has {}.", evidence);
}

void check_even_channels(Findings& findings, const MemoryBus& bus, const Platform& platform) {
  const std::string evidence = unevenness(bus, platform);
  if (evidence.empty()) return;
  findings.push_back(
      {"uneven-memory-channels", Severity::warning,
       bus.filled ? "The memory channels are filled unevenly."
                  : "The memory channels seem to be filled unevenly.",
       evidence, "Some of the memory is spread over fewer channels, and is slower than the rest.",
       bus.filled ? "Give every channel the same amount of memory."
                  : fmt::format("{} Look for a module that is missing, smaller or disabled.",
                                to_see_all_slots),
       Reach::memory});
}

}  // namespace

void check_memory_population(Findings& findings, const DeviceReport& cpu) {
  if (!cpu.platform) return;
  const MemoryBus bus = memory_bus_of(cpu);
  const CpuFamily family = family_of(cpu);
  check_empty_channels(findings, bus, *cpu.platform, family);
  check_missing_memory(findings, bus, *cpu.platform);
  check_even_channels(findings, bus, *cpu.platform);
}

}  // namespace cubeprobe::health
