#include "lib/analysis/gate/level.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/stats/summary.hpp"

namespace cubeprobe::gate {
namespace {

// A gain lasts once this many runs in a row have had it.
constexpr std::size_t runs_in_a_row = 3;
// They must beat nearly all the level's earlier runs by this much, as a logarithm: about 10%.
constexpr double least_gain = 0.1;

// The first run of the latest level. Lower costs are better.
std::size_t start_of_level(std::span<const double> costs) {
  std::size_t start = 0;
  for (std::size_t first = 1; first + runs_in_a_row <= costs.size(); ++first) {
    const std::span before = costs.subspan(start, first - start);
    const double bar = stats::quantile({before.begin(), before.end()}, 0.25) - least_gain;
    const std::span after = costs.subspan(first);
    if (std::ranges::max(after.first(runs_in_a_row)) < bar &&
        stats::quantile({after.begin(), after.end()}, 0.75) < bar)
      start = first;
  }
  return start;
}

}  // namespace

void keep_latest_level(Column& column, const Quantity& result) {
  if (!result.id.is_users()) return;
  std::vector<double> costs;
  for (const double value : column.trusted_values())
    costs.push_back(std::log(value) * (result.higher_is_better ? -1 : 1));
  std::size_t earlier = start_of_level(costs);
  for (Entry& entry : column.entries) {
    if (earlier == 0 || entry.standing != Standing::trusted) continue;
    entry.standing = Standing::set_aside;
    --earlier;
  }
}

}  // namespace cubeprobe::gate
