#include "lib/report/memory_speed.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fnmatch.h>

#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

// Firmware rounds a speed either way.
bool is_double_of(unsigned twice, unsigned once) {
  return 2 * once + 2 >= twice && 2 * once <= twice + 2;
}

struct SpeedRange {
  unsigned least = 0;
  unsigned least_rated = 0;  // Slower modules were hardly sold.
  unsigned most = 0;
};

// Some firmware gives the clock in MHz, which is half the transfer rate. That is taken to be so
// where DDR4 would be slower than its standard, and its rating allows twice as much. Elsewhere it
// can't be told from a module that really runs so slowly.
std::optional<unsigned> credible_mts(const MemorySlot& module) {
  const std::map<std::string, SpeedRange> ranges{{"DDR3", {800, 1066, 3200}},
                                                 {"DDR4", {1600, 1600, 5600}},
                                                 {"DDR5", {3200, 3200, 17600}},
                                                 {"", {1600, 1600, 17600}}};
  const auto range = ranges.find(module.type);
  if (range == ranges.end()) return std::nullopt;
  const auto [least, least_rated, most] = range->second;
  const unsigned speed = module.configured_mts;
  const unsigned sold_for = mts_in_part_number(module);
  const unsigned rated = module.rated_mts < least ? 2 * module.rated_mts : module.rated_mts;
  if (module.type == "DDR4" && speed < least && 2 * speed > least &&
      2 * speed <= std::max(rated, sold_for) + 2)
    return 2 * speed;
  const bool may_be_clock = is_double_of(module.rated_mts, speed) ||
                            is_double_of(sold_for, speed) ||
                            (module.rated_mts > 0 && module.rated_mts < least_rated);
  return speed >= least && speed <= most && !may_be_clock ? std::optional(speed) : std::nullopt;
}

// The speeds that kits of DDR4 and DDR5 are sold for.
bool is_speed_of_a_kit(unsigned mts) {
  constexpr std::array uneven{2133U, 2666U, 2667U, 2933U, 3333U, 3466U, 3733U, 3866U, 4133U, 4266U};
  return std::ranges::count(uneven, mts) > 0 || (mts >= 2400 && mts <= 9600 && mts % 200 == 0);
}

// Kingston and Crucial give only the first two digits, at a fixed place after these starts.
unsigned abbreviated_mts(const std::string& part_number) {
  constexpr std::array starts{"@(KF|HX)[45]", "BL[STE]?([0-9]K)+([0-9])G4[DS]",
                              "BL?(M)?([0-9]K)+([0-9])G", "CP?([0-9]K)+([0-9])G"};
  for (std::size_t at = 1; at + 2 <= part_number.size(); ++at) {
    const auto digits = to_number(part_number.substr(at, 2));
    const auto is_start = [&](const char* start) {
      return fnmatch(start, part_number.substr(0, at).c_str(), FNM_EXTMATCH) == 0;
    };
    if (!digits || std::ranges::none_of(starts, is_start)) continue;
    for (const unsigned rest : {66U, 33U, 0U}) {
      const unsigned mts = 100 * static_cast<unsigned>(*digits) + rest;
      if (is_speed_of_a_kit(mts)) return mts;
    }
  }
  return 0;
}

}  // namespace

std::optional<unsigned> running_mts(std::span<const MemorySlot> modules) {
  std::optional<unsigned> slowest;
  for (const MemorySlot& module : modules) {
    const auto speed = credible_mts(module);
    if (!speed) return std::nullopt;
    slowest = std::min(*speed, slowest.value_or(*speed));
  }
  return slowest;
}

unsigned mts_in_part_number(const MemorySlot& module) {
  if (const unsigned mts = abbreviated_mts(module.part_number); mts > 0) return mts;
  std::string numbers = module.part_number;
  std::ranges::replace_if(numbers, [](unsigned char c) { return std::isdigit(c) == 0; }, ' ');
  // Another number may look like a speed, as in "RMUA5200ME78HAF-3200".
  constexpr unsigned first_of_ddr5 = 4800;
  unsigned lowest = 0;
  for (const std::string& number : split(numbers, ' ')) {
    const auto mts = static_cast<unsigned>(number.size() == 4 ? to_number(number).value_or(0) : 0);
    const bool fits_type = module.type.empty() || (module.type == "DDR5") == (mts >= first_of_ddr5);
    if (is_speed_of_a_kit(mts) && fits_type && (lowest == 0 || mts < lowest)) lowest = mts;
  }
  return lowest;
}

}  // namespace cubeprobe
