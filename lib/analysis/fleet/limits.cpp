#include "lib/analysis/fleet/limits.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/base/stats/robust.hpp"
#include "lib/base/stats/student.hpp"
#include "lib/base/stats/summary.hpp"

namespace cubeprobe::fleet {
namespace {

// Works on scores: logarithms of the values, signed so that higher is always better.
class LimitFinder {
 public:
  LimitFinder(const Quantity& result, std::span<const double> twins, const gate::Rules& rules,
              Tests tests)
      : rules_(rules),
        tests_(tests),
        threshold_(stats::to_difference(rules.threshold_of(result.id), result.higher_is_better)),
        found_{result} {
    for (const double value : twins) scores_.push_back(sign() * std::log(value));
    std::ranges::sort(scores_);
    if (!scores_.empty()) found_.median = value_of(median());
  }

  void by_twins() {
    if (scores_.size() < fewest_twins) return;
    const double chance = fleet_false_alarm_chance / 2 / static_cast<double>(tests_.of_nodes);
    const stats::Noise spread = spread_.emplace(stats::robust_spread(scores_));
    found_.spread = spread.deviation;
    const double robust = stats::outlier_distance(spread, scores_.size(), chance);
    add(Against::twins, median(), std::min(robust, worst_few_margin(chance)));

    // A drop that a large, uniform group would flag must not pass just because this group is noisy.
    const double plain =
        std::min(stats::outlier_distance({spread.deviation, 1000}, scores_.size(), chance),
                 std::log(1 / 0.8));
    found_.doubtful_from = value_of(median() - std::max(2 * threshold_, plain));
    const auto far_better = static_cast<std::size_t>(
        scores_.end() -
        std::ranges::upper_bound(scores_, median() + std::max(2 * threshold_, robust)));
    found_.many_are_far_better = far_better >= std::max<std::size_t>(3, scores_.size() / 10);
  }

  void by_baseline(std::span<const double> values) {
    if (values.empty()) return;
    const stats::Runs baseline = stats::usual_runs(values);
    const double centre = sign() * baseline.mean;
    found_.baseline = value_of(centre);
    // Runs of a single machine don't show how much twins differ.
    stats::Noise noise = stats::pooled_noise(baseline, {.count = 1});
    if (spread_ && (noise.freedom < 4 || noise.deviation < spread_->deviation)) {
      noise = {std::max(noise.deviation, spread_->deviation), spread_->freedom};
    }
    const auto margin = [&](std::size_t nodes, std::size_t tests) {
      return stats::margin_of(noise, baseline, {.count = nodes},
                              stats::false_alarm_chance / static_cast<double>(tests),
                              spread_ ? 0 : rules_.assumed_noise)
          .width;
    };
    // Uses the median, so that a few bad nodes don't make the whole group look slow.
    const std::size_t as_good_as = std::max<std::size_t>(scores_.size() * 2 / 3, 1);
    found_.slow_as_a_whole =
        scores_.size() >= 3 &&
        centre - median() > std::max(threshold_, margin(as_good_as, tests_.of_groups));
    add(Against::baseline, centre, found_.slow_as_a_whole ? 0 : margin(1, tests_.of_nodes));
  }

  void by_floor() {
    if (const auto floor = rules_.floor_of(found_))
      found_.limits.push_back({Against::floor, *floor, *floor});
  }

  [[nodiscard]] const Distribution& found() const { return found_; }

 private:
  [[nodiscard]] double sign() const { return found_.higher_is_better ? 1 : -1; }
  [[nodiscard]] double value_of(double score) const { return std::exp(sign() * score); }
  [[nodiscard]] double median() const { return stats::quantile(scores_, 0.5); }

  // Student's t-test of the worst one, two or three nodes against the rest, which is far more
  // sensitive in a small group. `chance` is divided among all the ways to pick that many nodes.
  [[nodiscard]] double worst_few_margin(double chance) const {
    const std::size_t most = std::min<std::size_t>(3, scores_.size() / 3);
    chance /= static_cast<double>(most);
    double margin = std::numeric_limits<double>::infinity();
    for (std::size_t few = 1; few <= most; ++few) {
      std::vector<double> values;
      for (const double score : std::span(scores_).subspan(few)) values.push_back(value_of(score));
      const stats::Runs rest = stats::summarize_runs(values);
      const stats::Noise noise = stats::pooled_noise(rest, {.count = 1});
      const double bound =
          sign() * rest.mean - stats::student_above(chance, noise.freedom) * noise.deviation *
                                   std::sqrt(1 + 1 / static_cast<double>(rest.count));
      if (few == 1 || scores_[few - 1] < bound) margin = std::min(margin, median() - bound);
      chance *= static_cast<double>(few + 1) / static_cast<double>(rest.count);
    }
    return margin;
  }

  void add(Against against, double centre, double margin) {
    // Beyond this, a bound would leave the range of a double.
    constexpr double widest = 100;
    const double bar = std::min(std::max(threshold_, margin), widest);
    found_.limits.push_back({against, value_of(centre), value_of(centre - bar)});
    const double detectable = stats::to_fraction(bar, found_.higher_is_better);
    found_.detectable = std::min(detectable, found_.detectable.value_or(detectable));
    found_.too_noisy = rules_.is_too_coarse(found_.id, *found_.detectable);
  }

  const gate::Rules& rules_;
  Tests tests_;
  double threshold_;
  std::vector<double> scores_;  // The worst first.
  std::optional<stats::Noise> spread_;
  Distribution found_;
};

}  // namespace

Distribution limits_of(const Quantity& result, std::span<const double> twins,
                       std::span<const double> baseline, const gate::Rules& rules, Tests tests) {
  LimitFinder finder(result, twins, rules, tests);
  finder.by_twins();
  finder.by_baseline(baseline);
  finder.by_floor();
  return finder.found();
}

}  // namespace cubeprobe::fleet
