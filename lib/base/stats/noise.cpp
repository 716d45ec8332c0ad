#include "lib/base/stats/noise.hpp"

#include <algorithm>
#include <cmath>

#include "lib/base/stats/student.hpp"

namespace cubeprobe::stats {
namespace {

constexpr std::size_t enough_freedom = enough_runs - 1;

}  // namespace

Runs summarize_runs(std::span<const double> values) {
  Runs runs{.count = values.size()};
  for (const double value : values) runs.mean += std::log(value);
  runs.mean /= static_cast<double>(runs.count);
  for (const double value : values) runs.squares += std::pow(std::log(value) - runs.mean, 2);
  return runs;
}

Noise pooled_noise(const Runs& one, const Runs& other) {
  const std::size_t freedom = one.count + one.borrowed + other.count + other.borrowed - 2;
  if (freedom == 0) return {};
  return {std::sqrt((one.squares + other.squares) / static_cast<double>(freedom)), freedom};
}

Noise steadied(Noise noise, double typical) {
  if (noise.freedom < enough_freedom) return noise;
  const std::size_t borrowed = std::min<std::size_t>((noise.freedom + 1) / 3, 4);
  const double weight =
      static_cast<double>(borrowed) / static_cast<double>(noise.freedom + borrowed);
  const double variance = std::lerp(std::pow(noise.deviation, 2),
                                    std::pow(std::min(typical, 2 * noise.deviation), 2), weight);
  return {std::sqrt(variance), noise.freedom + borrowed};
}

Margin margin_of(Noise noise, const Runs& baseline, const Runs& candidate, double chance,
                 double assumed) {
  const auto inverse = [](std::size_t count) { return 1 / static_cast<double>(count); };
  const double drift = assumed / 2;
  // The candidate's repeats within a sitting don't average the drift away.
  const double variance =
      std::pow(noise.deviation, 2) * (inverse(baseline.count) + inverse(candidate.count)) +
      std::pow(std::min(noise.deviation, drift), 2) *
          (inverse(candidate.sittings) - inverse(candidate.count));
  const double measured =
      student_above(chance, std::max(noise.freedom, enough_freedom)) * std::sqrt(variance);
  double least = 0;
  if (!baseline.shows_noise()) {
    least = normal_above(chance) * assumed *
            std::sqrt(inverse(baseline.sittings) + inverse(candidate.sittings));
  } else if (baseline.sittings < enough_runs) {
    // All the results drift together, so the chance of a false alarm is not divided among them.
    least = normal_above(std::max(chance, false_alarm_chance)) * drift;
  }
  if (measured >= least) return {measured, noise.deviation};
  return {least, std::max(noise.deviation, baseline.shows_noise() ? drift : assumed), true};
}

double to_difference(double fraction, bool higher_is_better) {
  return higher_is_better ? -std::log1p(-std::min(fraction, 1.0)) : std::log1p(fraction);
}

double to_fraction(double difference, bool higher_is_better) {
  return higher_is_better ? -std::expm1(-difference) : std::expm1(difference);
}

}  // namespace cubeprobe::stats
