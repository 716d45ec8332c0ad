#include "lib/base/stats/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <tuple>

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

// A level, or a line, through a stretch of runs.
struct Trend {
  double middle = 0;  // The run at which it has the value `centre`.
  double centre = 0;
  double slope = 0;
  double misfit = 0;

  [[nodiscard]] double at(std::size_t run) const {
    return centre + slope * (static_cast<double>(run) - middle);
  }
};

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
    outlying_ = std::max(least, 4 * deviation);
    penalty_ = deviation * std::log(static_cast<double>(values.size()));
    reach_ = normal_above(0.05 / static_cast<double>(values.size())) * deviation *
             std::sqrt(std::numbers::pi / 2);
    for (std::size_t at = 0; at < scores_.size(); ++at)
      unbounded_.push_back(at == 0 ? std::nullopt : split_at(at, 0, scores_.size()));
  }

  [[nodiscard]] std::vector<Step> steps() const {
    Bounds bounds = split_bounds();
    join_drifts(bounds);
    move_to_best_runs(bounds);
    drop_short_stretches(bounds);
    join_drifts(bounds);

    const std::vector<Trend> trends = trends_between(bounds);
    std::vector<Step> found;
    std::size_t level_start = 0;
    for (std::size_t at = 0; at < trends.size(); ++at) {
      const std::size_t begin = bounds[at];
      const std::size_t end = bounds[at + 1];
      const Trend& trend = trends[at];
      // A split that was made early may no longer be a step between its final neighbours.
      const auto split =
          at == 0 ? std::nullopt
                  : split_at(begin, level_start, end, {trends[at - 1].slope, trend.slope});
      if (split) {
        found.push_back(split->step);
        level_start = begin;
      }
      if (trend.slope == 0) continue;
      const Step drift{begin, end - 1, std::exp(trend.at(begin)), std::exp(trend.at(end - 1))};
      const bool goes_on = !found.empty() && found.back().is_gradual() &&
                           (found.back().after > found.back().before) == (trend.slope > 0) &&
                           found.back().last + 1 == begin;
      if (goes_on) {
        found.back() = {found.back().first, drift.last, found.back().before, drift.after};
      } else {
        found.push_back(drift);
      }
      level_start = begin;
    }
    std::erase_if(found, [&](const Step& step) {
      return std::abs(std::log(step.after / step.before)) <= least_;
    });
    return found;
  }

  [[nodiscard]] std::optional<Step> latest_short_level() const {
    const std::size_t end = scores_.size();
    const double usual = line_through(end - 2 * shortest_level, end - shortest_level + 1, 0).centre;
    const double side = scores_.back() > usual ? 1 : -1;
    std::size_t first = end;
    while (end - first < shortest_level && side * (scores_[first - 1] - usual) > outlying_) --first;
    if (end - first < 2 || end - first == shortest_level) return std::nullopt;
    return Step{first, first, std::exp(usual), std::exp(line_through(first, end, 0).centre)};
  }

 private:
  // The first run of each stretch, and then the number of runs.
  using Bounds = std::vector<std::size_t>;

  // The best split of each stretch divides it into two more.
  [[nodiscard]] Bounds split_bounds() const {
    Bounds bounds{0, scores_.size()};
    for (auto begin = bounds.begin(); std::next(begin) != bounds.end();) {
      if (const auto split = best_split(*begin, *std::next(begin))) {
        begin = std::prev(bounds.insert(std::next(begin), split->step.first));
      } else {
        ++begin;
      }
    }
    return bounds;
  }

  // The scores of a stretch, each moved along `slope` to the run `to`.
  [[nodiscard]] std::vector<double> levelled(std::size_t begin, std::size_t end, double slope,
                                             double to) const {
    std::vector<double> moved;
    for (std::size_t run = begin; run < end; ++run)
      moved.push_back(scores_[run] + slope * (to - static_cast<double>(run)));
    return moved;
  }

  [[nodiscard]] Trend line_through(std::size_t begin, std::size_t end, double slope) const {
    const double middle = static_cast<double>(begin + end - 1) / 2;
    const Level level = level_of(levelled(begin, end, slope, middle));
    return {middle, level.median, slope, level.misfit};
  }

  // A line through the medians of the first and last thirds, if the stretch clearly drifts.
  // Otherwise its median.
  [[nodiscard]] Trend trend_of(std::size_t begin, std::size_t end) const {
    const auto scores = std::span(scores_).subspan(begin, end - begin);
    const Trend flat = line_through(begin, end, 0);
    const std::size_t third = scores.size() / 3;
    if (third < shortest_level) return flat;
    const Trend line =
        line_through(begin, end,
                     (level_of(scores.last(third)).median - level_of(scores.first(third)).median) /
                         static_cast<double>(scores.size() - third));
    // A machine wanders for a while without having changed, so the line must fit far better.
    const bool drifts = std::abs(line.at(end - 1) - line.at(begin)) > least_ &&
                        line.misfit + penalty_ < flat.misfit * 0.85;
    return drifts ? line : flat;
  }

  // A stretch may be too short to show a drift alone. It takes the slope of a neighbour that does,
  // unless a level clearly fits it better.
  [[nodiscard]] std::vector<Trend> trends_between(const Bounds& bounds) const {
    std::vector<Trend> trends;
    for (std::size_t at = 0; at + 1 < bounds.size(); ++at)
      trends.push_back(trend_of(bounds[at], bounds[at + 1]));
    const auto extend = [&](std::size_t from, std::size_t to) {
      if (trends[to].slope != 0) return;
      const Trend line = line_through(bounds[to], bounds[to + 1], trends[from].slope);
      if (line.misfit < trends[to].misfit + penalty_ / 2) trends[to] = line;
    };
    for (std::size_t at = 1; at < trends.size(); ++at) extend(at - 1, at);
    for (std::size_t at = trends.size() - 1; at > 0; --at) extend(at, at - 1);
    return trends;
  }

  // Removes the bounds within each run of stretches that one line fits as well.
  void join_drifts(Bounds& bounds) const {
    for (std::size_t first = 0; first + 2 < bounds.size(); ++first) {
      std::size_t joined_end = first + 1;
      double apart = trend_of(bounds[first], bounds[first + 1]).misfit;
      for (std::size_t end = first + 2; end < bounds.size(); ++end) {
        apart += trend_of(bounds[end - 1], bounds[end]).misfit + penalty_;
        const Trend one = trend_of(bounds[first], bounds[end]);
        if (one.slope != 0 && one.misfit + penalty_ <= apart) {
          joined_end = end;
          apart = one.misfit;
        } else if (end > joined_end + 2) {
          break;
        }
      }
      bounds.erase(bounds.begin() + static_cast<std::ptrdiff_t>(first + 1),
                   bounds.begin() + static_cast<std::ptrdiff_t>(joined_end));
    }
  }

  // A split had to leave a whole level on each side, which can put it some runs from the change.
  void move_to_best_runs(Bounds& bounds) const {
    for (std::size_t at = 1; at + 1 < bounds.size(); ++at) {
      const Trend before = trend_of(bounds[at - 1], bounds[at]);
      const Trend after = trend_of(bounds[at], bounds[at + 1]);
      const std::size_t reach =
          before.slope == 0 && after.slope == 0 ? shortest_level : step_window;
      const std::size_t split = bounds[at];
      double misfit = 0;  // The change in misfit from moving the bound to just after `run`.
      double least = 0;
      bounds[at] = split - std::min(reach, split - bounds[at - 1] - 1);
      for (std::size_t run = bounds[at]; run + 1 < std::min(split + reach, bounds[at + 1]); ++run) {
        misfit += std::abs(scores_[run] - before.at(run)) - std::abs(scores_[run] - after.at(run));
        if (misfit < least) std::tie(least, bounds[at]) = std::pair(misfit, run + 1);
      }
    }
  }

  static void drop_short_stretches(Bounds& bounds) {
    for (std::size_t at = 1; at + 1 < bounds.size();) {
      if (bounds[at] >= shortest_level && bounds[at + 1] - bounds[at] >= shortest_level) {
        ++at;
      } else {
        bounds.erase(bounds.begin() + static_cast<std::ptrdiff_t>(at));
      }
    }
  }

  struct Split {
    Step step;
    double gain = 0;  // How much better two levels fit than one.
  };

  // A drift makes the medians on either side differ though nothing jumps, so each side's slope is
  // taken out first.
  [[nodiscard]] std::optional<Split> split_at(std::size_t at, std::size_t begin, std::size_t end,
                                              std::pair<double, double> slopes = {}) const {
    const std::size_t left = std::min(at - begin, step_window);
    const std::size_t right = std::min(end - at, step_window);
    const auto earlier = levelled(at - left, at, slopes.first, static_cast<double>(at));
    const auto later = levelled(at, at + right, slopes.second, static_cast<double>(at));
    const Level before = level_of(earlier);
    const Level after = level_of(later);
    const double noise =
        reach_ * std::sqrt(1 / static_cast<double>(left) + 1 / static_cast<double>(right));
    if (std::abs(after.median - before.median) <= std::max(least_, noise) ||
        separation(earlier, later) < least_separation) {
      return std::nullopt;
    }
    return Split{{at, at, std::exp(before.median), std::exp(after.median)},
                 line_through(at - left, at + right, 0).misfit - before.misfit - after.misfit};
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
  double outlying_ = 0;  // One run this far from a level is not on it.
  double reach_ = 0;
  double penalty_ = 0;  // How much better a fit must be to earn one more parameter.
  std::vector<std::optional<Split>> unbounded_;  // The split at each run, with no other step near.
};

}  // namespace

std::vector<Step> find_steps(std::span<const double> values, double least) {
  if (values.size() < 2 * shortest_level) return {};
  return StepFinder(values, least).steps();
}

std::optional<Step> latest_short_level(std::span<const double> values, double least) {
  if (values.size() < 2 * shortest_level) return std::nullopt;
  return StepFinder(values, least).latest_short_level();
}

}  // namespace cubeprobe::stats
