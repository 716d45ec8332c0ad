#include "lib/analysis/gate/level.hpp"

#include <algorithm>
#include <cmath>

#include "lib/analysis/gate/host_drift.hpp"
#include "lib/base/stats/noise.hpp"
#include "lib/base/stats/steps.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::gate {
namespace {

// A new level must beat most of the last one's runs by this much, as a logarithm: about 10%.
constexpr double least_gain = 0.1;

// The mean logarithm of the run's rates of memory, or 0 if it has none.
double memory_level(const Run& run) {
  std::vector<double> rates;
  for (const Observation& seen : run.results) {
    if (is_rate_of_memory(seen) && !seen.no_figure) rates.push_back(seen.value);
  }
  return rates.empty() ? 0 : stats::summarize_runs(rates).mean;
}

// The first run of the latest level. Both lists are of logarithms, and a higher one is faster.
std::size_t start_of_level(std::span<const double> speeds, std::span<const double> memory) {
  const auto quantile = [](std::span<const double> values, double fraction) {
    return stats::quantile({values.begin(), values.end()}, fraction);
  };
  std::size_t start = 0;
  for (std::size_t first = 1; first + stats::shortest_level <= speeds.size(); ++first) {
    const auto before = [&](std::span<const double> all) {
      return all.subspan(start, first - start);
    };
    const double bar = quantile(before(speeds), 0.75) + least_gain;
    const bool has_lasted = std::ranges::min(speeds.subspan(first, stats::shortest_level)) > bar &&
                            quantile(speeds.subspan(first), 0.25) > bar;
    const auto gain_in = [&](std::span<const double> values) {
      return quantile(values.subspan(first), 0.5) - quantile(before(values), 0.5);
    };
    // As in a verdict's cause, hardware that gained half as much explains it.
    if (has_lasted && gain_in(memory) < gain_in(speeds) / 2) start = first;
  }
  return start;
}

}  // namespace

void keep_latest_level(Column& column, const Quantity& result) {
  if (!result.id.is_users()) return;
  std::vector<Entry*> trusted;
  std::vector<double> speeds;
  std::vector<double> memory;
  for (Entry& entry : column.entries) {
    if (entry.standing != Standing::trusted) continue;
    trusted.push_back(&entry);
    speeds.push_back(std::log(entry.value) * (result.higher_is_better ? 1 : -1));
    memory.push_back(memory_level(*entry.run));
  }
  for (Entry* const entry : std::span(trusted).first(start_of_level(speeds, memory)))
    entry->standing = Standing::set_aside;
}

}  // namespace cubeprobe::gate
