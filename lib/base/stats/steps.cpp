#include "lib/base/stats/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>

#include "lib/base/stats/student.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::stats {
namespace {

constexpr std::size_t step_window = 30;
constexpr double least_separation = 2.5;  // Two of the shortest levels reach it if none overlap.

struct Level {
  double median = 0;
  double misfit = 0;  // The sum of the distances from the median.
};

Level level_of(std::span<const double> values) {
  Level level{quantile({values.begin(), values.end()}, 0.5)};
  for (const double value : values) level.misfit += std::abs(value - level.median);
  return level;
}

// Mann and Whitney's statistic, in standard deviations. Occasional spikes can move the median of a
// few runs, but the two sides then overlap, and this stays low.
double separation(std::span<const double> before, std::span<const double> after) {
  double balance = 0;
  for (const double one : before) {
    for (const double other : after)
      balance += static_cast<double>(other > one) - static_cast<double>(other < one);
  }
  const auto pairs = static_cast<double>(before.size() * after.size());
  return std::abs(balance) /
         std::sqrt(pairs * static_cast<double>(before.size() + after.size() + 1) / 3);
}

class StepFinder {
 public:
  StepFinder(std::span<const double> values, double least) : least_(least) {
    std::vector<double> jumps;
    for (const double value : values) {
      if (!scores_.empty()) jumps.push_back(std::abs(std::log(value) - scores_.back()));
      scores_.push_back(std::log(value));
    }
    // Steps and outliers hardly move the median jump, which is 0.954 deviations of normal noise.
    const double deviation = quantile(jumps, 0.5) / 0.954;
    reach_ = normal_above(0.05 / static_cast<double>(values.size())) * deviation *
             std::sqrt(std::numbers::pi / 2);
    for (std::size_t at = 0; at < scores_.size(); ++at)
      unbounded_.push_back(at == 0 ? std::nullopt : split_at(at, 0, scores_.size()));
  }

  [[nodiscard]] std::vector<Step> steps() const {
    // The best split of each stretch divides it into two more.
    std::set<std::size_t> bounds{0, scores_.size()};
    for (auto begin = bounds.begin(); std::next(begin) != bounds.end();) {
      if (const auto split = best_split(*begin, *std::next(begin))) {
        bounds.insert(split->step.first);
      } else {
        ++begin;
      }
    }
    // A split that was made early may no longer be a step between its final neighbours.
    std::vector<Step> kept;
    for (auto at = std::next(bounds.begin()); std::next(at) != bounds.end(); ++at) {
      if (const auto split = split_at(*at, kept.empty() ? 0 : kept.back().first, *std::next(at)))
        kept.push_back(split->step);
    }
    return kept;
  }

 private:
  struct Split {
    Step step;
    double gain = 0;  // How much better two levels fit than one.
  };

  [[nodiscard]] std::optional<Split> split_at(std::size_t at, std::size_t begin,
                                              std::size_t end) const {
    const std::size_t left = std::min(at - begin, step_window);
    const std::size_t right = std::min(end - at, step_window);
    const auto both = std::span(scores_).subspan(at - left, left + right);
    const Level before = level_of(both.first(left));
    const Level after = level_of(both.last(right));
    const double noise =
        reach_ * std::sqrt(1 / static_cast<double>(left) + 1 / static_cast<double>(right));
    if (std::abs(after.median - before.median) <= std::max(least_, noise) ||
        separation(both.first(left), both.last(right)) < least_separation) {
      return std::nullopt;
    }
    return Split{{at, std::exp(before.median), std::exp(after.median)},
                 level_of(both).misfit - before.misfit - after.misfit};
  }

  [[nodiscard]] std::optional<Split> best_split(std::size_t begin, std::size_t end) const {
    std::optional<Split> best;
    for (std::size_t at = begin + shortest_level; at + shortest_level <= end; ++at) {
      const bool near_a_bound = at < begin + step_window || at + step_window > end;
      const auto split = near_a_bound ? split_at(at, begin, end) : unbounded_[at];
      if (split && (!best || split->gain > best->gain)) best = split;
    }
    return best;
  }

  std::vector<double> scores_;  // The logarithms.
  double least_;
  double reach_ = 0;
  std::vector<std::optional<Split>> unbounded_;  // The split at each run, with no other step near.
};

}  // namespace

std::vector<Step> find_steps(std::span<const double> values, double least) {
  if (values.size() < 2 * shortest_level) return {};
  return StepFinder(values, least).steps();
}

}  // namespace cubeprobe::stats
