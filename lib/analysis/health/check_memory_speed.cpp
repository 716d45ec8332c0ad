// Findings about memory that runs more slowly than it could.
#include <algorithm>
#include <climits>

#include "lib/analysis/health/findings.hpp"
#include "lib/base/text.hpp"
#include "lib/report/cpu_family.hpp"
#include "lib/report/memory_bus.hpp"
#include "lib/report/memory_speed.hpp"

namespace cubeprobe::health {
namespace {

// Boards often run a step under what their parts allow, so a smaller loss is no finding.
constexpr double least_loss = 0.15;

struct MemorySpeeds {
  unsigned running = 0;
  unsigned rated = 0;  // The least that the firmware gives for any module, as is `sold_for`.
  unsigned sold_for = 0;
  std::size_t filled_channels = 0;
  bool shares_channels = false;

  [[nodiscard]] double loss_against(unsigned mts) const {
    return mts == 0 ? 0 : 1 - static_cast<double>(running) / mts;
  }
};

std::string bandwidth_cost(double loss) {
  return fmt::format("Up to {} of the memory's bandwidth.", format_percent(loss));
}

// Servers and most notebooks have no setting for a kit's profile.
bool takes_profiles(const DeviceReport& cpu, const MemoryBus& bus) {
  const std::string name = lower_case(cpu.name);
  const std::string& form = bus.modules.front().form_factor;
  return name.find("xeon") == std::string::npos && name.find("epyc") == std::string::npos &&
         (form.empty() || form == "DIMM");
}

std::optional<Finding> without_profile(const MemorySpeeds& speeds, const MemoryBus& bus,
                                       const CpuFamily& family) {
  const double loss = speeds.loss_against(speeds.sold_for);
  if (speeds.sold_for <= speeds.rated || loss < least_loss) return std::nullopt;
  // From the family's least speed on, it may be at the limit of this CPU or board. Below 2400 MT/s
  // it is not, since every desktop CPU with DDR4 allows that.
  const bool may_be_at_limit = speeds.running + 2 >= std::max(family.least_mts, 2400U);
  return Finding{
      "memory-under-its-speed",
      may_be_at_limit ? Severity::note : Severity::warning,
      fmt::format("Modules that are sold for {} MT/s run at {}.", speeds.sold_for, speeds.running),
      fmt::format("The part number is {}. Such modules reach that speed only if the firmware is "
                  "set to use their profile.{}",
                  bus.modules.front().part_number,
                  may_be_at_limit ? " They may already be at this CPU's limit." : ""),
      bandwidth_cost(loss),
      "Turn on XMP (also called EXPO or DOCP) in the firmware's settings, and then run `cubeprobe "
      "soak`. Beyond the CPU's own limit that is overclocking, which some boards don't allow.",
      Reach::memory};
}

std::optional<Finding> under_what_both_allow(const MemorySpeeds& speeds, const CpuFamily& family) {
  // Where the table doesn't say what sharing a channel costs, it is taken to be a fifth.
  const unsigned if_shared = family.shared_mts > 0 ? family.shared_mts : family.least_mts / 5 * 4;
  const unsigned of_cpu =
      speeds.shares_channels ? std::min(family.least_mts, if_shared) : family.least_mts;
  const double loss = speeds.loss_against(std::min(speeds.rated, of_cpu));
  if (loss < least_loss) return std::nullopt;
  return Finding{
      "memory-under-its-speed",
      Severity::warning,
      fmt::format("Modules rated for {} MT/s run at {}.", speeds.rated, speeds.running),
      fmt::format("With its channels filled like this, {} should allow about {} MT/s or more.",
                  family.name, of_cpu),
      fmt::format("{} of the memory's bandwidth, or more.", format_percent(loss)),
      "In the firmware's settings, put the memory's frequency on automatic and the power profile "
      "on performance. If they already are, look in its log for a module that failed to train.",
      Reach::memory};
}

std::optional<Finding> slowed_by_population(const MemorySpeeds& speeds, const MemoryBus& bus,
                                            const CpuFamily& family) {
  const unsigned alone = std::min(speeds.rated, family.top_mts);
  // Modules run under their rating for other reasons too, such as a cheaper CPU. Firmware rounds a
  // speed either way.
  const unsigned shared = family.shared_mts;
  if (!speeds.shares_channels || speeds.running > shared + 2 || speeds.running < 0.88 * shared ||
      alone <= shared + 2)
    return std::nullopt;
  const double loss = 1 - static_cast<double>(shared) / alone;
  const std::string sharing =
      bus.has_unlisted_modules ? "Modules share channels"
                               : fmt::format("{} share {}", counted(bus.modules.size(), "module"),
                                             counted(speeds.filled_channels, "channel"));
  return Finding{
      "memory-slowed-by-population",
      loss < least_loss ? Severity::note : Severity::warning,
      fmt::format("Modules rated for {} MT/s run at {}, with more than one on a channel.",
                  speeds.rated, speeds.running),
      fmt::format("{}, for which {} is specified at no more than {} MT/s.", sharing, family.name,
                  shared),
      bandwidth_cost(loss),
      "If bandwidth matters more than price, use one larger module on each channel.",
      Reach::memory};
}

// Where not all the modules are listed, a channel that holds more than one module's bytes shows it.
bool shares_channels(const MemoryBus& bus, std::size_t filled) {
  if (!bus.has_unlisted_modules) return bus.modules.size() > filled;
  const Bytes largest = std::ranges::max(bus.modules, {}, &MemorySlot::bytes).bytes;
  return bus.inferred_channel_bytes > largest ||
         (bus.filled && std::ranges::max(*bus.filled, {}, &FilledChannel::bytes).bytes > largest);
}

}  // namespace

void check_memory_speed(Findings& findings, const DeviceReport& cpu) {
  const MemoryBus bus = memory_bus_of(cpu);
  if (!bus.speed_mts) return;
  const CpuFamily family = family_of(cpu);
  const std::size_t filled = bus.channels_filled().value_or(bus.channels.value_or(SIZE_MAX));
  MemorySpeeds speeds{*bus.speed_mts, UINT_MAX, UINT_MAX, filled, shares_channels(bus, filled)};
  for (const MemorySlot& module : bus.modules) {
    speeds.rated = std::min(speeds.rated, module.rated_mts);
    speeds.sold_for = std::min(speeds.sold_for, mts_in_part_number(module));
  }
  auto found = slowed_by_population(speeds, bus, family);
  if (!found && takes_profiles(cpu, bus)) found = without_profile(speeds, bus, family);
  if (!found) found = under_what_both_allow(speeds, family);
  if (found) findings.push_back(*std::move(found));
}

}  // namespace cubeprobe::health
