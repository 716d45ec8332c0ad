#include "lib/fleet/limits.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lib/fleet/robust.hpp"
#include "lib/gate/student.hpp"

namespace cubeprobe {
namespace {

// Works on scores: logarithms, with the sign that makes the higher one the better.
class LimitFinder {
 public:
  LimitFinder(const NodeFigure& figure, std::span<const double> twins, const Rules& rules,
              Tests tests)
      : result_{.id = figure.id, .unit = figure.unit, .higher_is_better = figure.higher_is_better},
        rules_(rules),
        tests_(tests),
        threshold_(to_difference(rules.threshold_of(result_), figure.higher_is_better)),
        found_{figure.id, figure.unit, figure.higher_is_better} {
    for (const double value : twins) scores_.push_back(sign() * std::log(value));
    std::ranges::sort(scores_);
    if (!scores_.empty()) found_.median = value_of(median());
  }

  void by_twins() {
    if (scores_.size() < fewest_twins) return;
    const double chance = fleet_false_alarm_chance / 2 / static_cast<double>(tests_.of_nodes);
    const auto count = static_cast<double>(scores_.size());
    const Noise spread = spread_.emplace(robust_spread(scores_));
    found_.spread = spread.deviation;
    const double robust = student_above(chance, spread.freedom) * spread.deviation *
                          std::sqrt(1 + std::numbers::pi / 2 / count);
    // In a small group, Student's test of the worst against all the others sees much more.
    const Runs others = runs_of(std::span(scores_).subspan(1));
    const Noise noise = pooled_noise(others, {.count = 1});
    const double worst_alone =
        student_above(chance, noise.freedom) * noise.deviation * std::sqrt(count / (count - 1));
    add(Against::twins, median(), std::min(robust, median() - sign() * others.mean + worst_alone));
  }

  void by_baseline(std::span<const double> values) {
    if (values.empty()) return;
    const Runs baseline = summarize_runs(values);
    const double centre = sign() * baseline.mean;
    found_.baseline = value_of(centre);
    // One machine's runs know nothing of how twins differ.
    Noise noise = pooled_noise(baseline, {.count = 1});
    if (spread_ && (noise.freedom < 4 || noise.deviation < spread_->deviation)) {
      noise = {std::max(noise.deviation, spread_->deviation), spread_->freedom};
    }
    const auto margin = [&](std::size_t nodes, std::size_t tests) {
      return margin_of(noise, baseline.count, nodes,
                       false_alarm_chance / static_cast<double>(tests), rules_.assumed_noise)
          .width;
    };
    // A few bad nodes must not pass for a slow delivery, so this is by the median.
    const std::size_t as_good_as = std::max<std::size_t>(scores_.size() * 2 / 3, 1);
    found_.slow_as_a_whole =
        scores_.size() >= 3 &&
        centre - median() > std::max(threshold_, margin(as_good_as, tests_.of_groups));
    add(Against::baseline, centre, found_.slow_as_a_whole ? 0 : margin(1, tests_.of_nodes));
  }

  void by_floor() {
    if (const auto floor = rules_.floor_of(result_))
      found_.limits.push_back({Against::floor, *floor, *floor});
  }

  [[nodiscard]] const Distribution& found() const { return found_; }

 private:
  [[nodiscard]] double sign() const { return result_.higher_is_better ? 1 : -1; }
  [[nodiscard]] double value_of(double score) const { return std::exp(sign() * score); }
  [[nodiscard]] double median() const {
    return (scores_[(scores_.size() - 1) / 2] + scores_[scores_.size() / 2]) / 2;
  }
  [[nodiscard]] Runs runs_of(std::span<const double> scores) const {
    std::vector<double> values;
    for (const double score : scores) values.push_back(value_of(score));
    return summarize_runs(values);
  }

  void add(Against against, double centre, double margin) {
    // Beyond this, a bound would leave the range of a double.
    constexpr double widest = 100;
    const double bar = std::min(std::max(threshold_, margin), widest);
    found_.limits.push_back({against, value_of(centre), value_of(centre - bar)});
    const double detectable = to_fraction(bar, result_.higher_is_better);
    found_.detectable = std::min(detectable, found_.detectable.value_or(detectable));
    found_.too_noisy =
        rules_.must_detect &&
        *found_.detectable > std::max(*rules_.must_detect, rules_.threshold_of(result_)) * 1.001;
  }

  Result result_;
  const Rules& rules_;
  Tests tests_;
  double threshold_;
  std::vector<double> scores_;  // The worst first.
  std::optional<Noise> spread_;
  Distribution found_;
};

}  // namespace

Distribution limits_of(const NodeFigure& figure, std::span<const double> twins,
                       std::span<const double> baseline, const Rules& rules, Tests tests) {
  LimitFinder finder(figure, twins, rules, tests);
  finder.by_twins();
  finder.by_baseline(baseline);
  finder.by_floor();
  return finder.found();
}

}  // namespace cubeprobe
