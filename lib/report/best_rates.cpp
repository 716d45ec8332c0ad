#include "lib/report/best_rates.hpp"

#include <algorithm>

#include "lib/report/advice.hpp"
#include "lib/report/roofline.hpp"

namespace cubeprobe {
namespace {

// Two vCPUs that were threads of one core may get a core each.
double gain_from_own_cores(const CacheEntry& entry, const Machine& machine) {
  return may_be_spread(entry, machine) &&
                 entry.host_placement.value_or(HostPlacement{}).shares_cores
             ? 2
             : 1;
}

}  // namespace

double best_of(const CacheEntry& entry, const Machine& machine) {
  const double shown = entry.best.value_or(entry.fastest.value);
  if (entry.unit == "s" || !may_be_spread(entry, machine)) return shown;
  if (entry.shapes.size() < 2)
    return std::max(shown, entry.fastest.value * gain_from_own_cores(entry, machine));
  const std::size_t most = std::ranges::max(entry.shapes, {}, &CachedPoint::workers).workers;
  const std::size_t half = std::min(most, group_by(machine.topology.cpus, &Cpu::core).size()) / 2;
  const auto of_half = std::ranges::find(entry.shapes, half, &CachedPoint::workers);
  return of_half == entry.shapes.end() ? shown : std::max(shown, 2 * of_half->value);
}

double best_rate_at(const CacheEntry& entry, const Series& hot_curve, const Machine& machine,
                    Bytes working_set, Bytes private_bytes) {
  const bool in_own_caches = working_set <= private_bytes;
  // Two last-level caches hold twice as much.
  if (may_be_spread(entry, machine) && !in_own_caches)
    working_set = std::max(working_set / 2, private_bytes);
  return std::max(rate_at(without_dips(peaks_of(hot_curve)), working_set),
                  rate_at(hot_curve, working_set) * gain_from_own_cores(entry, machine));
}

}  // namespace cubeprobe
