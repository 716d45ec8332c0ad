// Findings about how the memory's channels are filled.
#include <algorithm>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/memory_bus.hpp"

namespace cubeprobe::health {
namespace {

std::string module_list(const MemoryBus& bus) {
  constexpr std::size_t most_named = 6;
  std::vector<std::string> names;
  for (const MemorySlot& module : bus.modules) names.push_back(module.locator);
  return names.empty() ? "the modules that the kernel's EDAC driver lists"
                       : fmt::format("modules in {}", some_of(names, most_named));
}

void check_empty_channels(Findings& findings, const MemoryBus& bus, const Platform& platform,
                          const CpuFamily& family) {
  // Even where the labels are unclear, each module fills at most one channel.
  const std::size_t filled = bus.channels_filled().value_or(bus.modules.size());
  if (!bus.channels || filled == 0 || filled >= *bus.channels) return;
  const std::size_t channels = *bus.channels;
  const bool has_slots = platform.slots.empty() || platform.slots.size() >= channels;
  findings.push_back(
      {"empty-memory-channels", Severity::warning,
       fmt::format("{}{} of {} memory channels {} no DRAM.", bus.filled ? "" : "At least ",
                   channels - filled, channels, channels - filled == 1 ? "has" : "have"),
       fmt::format("{} has {} channels in each package, and the machine has {} and {}.",
                   family.name, family.channels, counted(platform.packages, "package"),
                   module_list(bus)),
       fmt::format("Memory has at most {} of the bandwidth that the CPU allows.",
                   format_percent(static_cast<double>(filled) / static_cast<double>(channels))),
       has_slots ? "Put an equal module on every channel. If one was fitted, reseat or replace it."
                 : fmt::format("The board has only {}, so only another board can use them all.",
                               counted(platform.slots.size(), "slot")),
       Reach::memory});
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
                   format_size(platform.memory + bus.missing), format_size(platform.memory)),
       "That memory, and the bandwidth of any channel that has been switched off.",
       "Look in the firmware's log for a disabled module, and in its settings for mirroring.",
       Reach::memory});
}

void check_even_channels(Findings& findings, const MemoryBus& bus, std::size_t installed_packages) {
  if (!bus.filled) return;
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
  if (evidence.empty()) return;
  findings.push_back(
      {"uneven-memory-channels", Severity::warning, "The memory channels are filled unevenly.",
       fmt::format("The machine has {}.", evidence),
       "Some of the memory is spread over fewer channels, and is slower than the rest.",
       "Give every channel of every package the same modules.", Reach::memory});
}

void check_shared_channels(Findings& findings, const MemoryBus& bus, const CpuFamily& family) {
  const std::size_t filled = bus.channels_filled().value_or(bus.channels.value_or(SIZE_MAX));
  if (!bus.speed_mts || bus.modules.size() <= filled) return;
  const unsigned speed = *bus.speed_mts;
  const unsigned rated = std::ranges::min(bus.modules, {}, &MemorySlot::rated_mts).rated_mts;
  const unsigned alone = std::min(rated, family.top_mts);
  // Modules run under their rating for other reasons too, such as a cheaper CPU. Firmware rounds a
  // speed either way.
  const unsigned shared = family.shared_mts;
  if (speed > shared + 2 || speed < 0.88 * shared || alone <= shared + 2) return;
  const double loss = 1 - static_cast<double>(shared) / alone;
  findings.push_back(
      {"memory-slowed-by-population", loss < 0.15 ? Severity::note : Severity::warning,
       fmt::format("Modules rated for {} MT/s run at {}, with more than one on a channel.", rated,
                   speed),
       fmt::format("{} share {}, for which {} is specified at no more than {} MT/s.",
                   counted(bus.modules.size(), "module"), counted(filled, "channel"), family.name,
                   family.shared_mts),
       fmt::format("Up to {} of the memory's bandwidth.", format_percent(loss)),
       "If bandwidth matters more than price, use one larger module on each channel.",
       Reach::memory});
}

}  // namespace

void check_memory_population(Findings& findings, const DeviceReport& cpu) {
  if (!cpu.platform) return;
  const MemoryBus bus = memory_bus_of(cpu);
  const CpuFamily family = family_of(cpu).value_or(CpuFamily{});
  check_empty_channels(findings, bus, *cpu.platform, family);
  check_missing_memory(findings, bus, *cpu.platform);
  check_even_channels(findings, bus, cpu.platform->packages);
  check_shared_channels(findings, bus, family);
}

}  // namespace cubeprobe::health
