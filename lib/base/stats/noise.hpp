// How far two sets of runs may lie apart by chance. It is Student's two-sample test on the
// logarithms of their values, so every difference here is the logarithm of a ratio.
#pragma once

#include <cstddef>
#include <span>

namespace cubeprobe::stats {

// The chance that unchanged hardware shows a regression in any result at all. Skewed noise, and
// setting outliers aside, can make it two or three times as large.
inline constexpr double false_alarm_chance = 0.0016;

// A baseline needs this many runs to show its noise, and as many sittings to show its drift.
inline constexpr std::size_t enough_runs = 5;

struct Runs {
  std::size_t count = 0;
  double mean = 0;     // The mean of the logarithms.
  double squares = 0;  // The sum of the logarithms' squared deviations from the mean.
  // Runs in quick succession on one host are one sitting. They share whatever the host's other
  // guests were doing, so only more sittings can average that away.
  std::size_t sittings = count;
  // The degrees of freedom that `squares` has from other runs, with the same noise but another
  // mean.
  std::size_t borrowed = 0;

  [[nodiscard]] bool shows_noise() const { return count + borrowed >= enough_runs; }
};

// Needs at least one value, and all must be above 0.
Runs summarize_runs(std::span<const double> values);

// The standard deviation of one run, and how well that is known.
struct Noise {
  double deviation = 0;
  std::size_t freedom = 0;
};

Noise pooled_noise(const Runs& one, const Runs& other);

// Most false alarms come from runs that agree by chance, which makes the noise look small. So this
// blends a result's noise with the `typical` noise of all results, as if that were up to four more
// runs. The typical noise counts for at most twice the result's own.
Noise steadied(Noise noise, double typical);

struct Margin {
  double width = 0;      // A difference beyond it is not chance.
  double deviation = 0;  // The standard deviation that the width is based on.
  bool assumed = false;  // The baseline has too few runs or sittings to show the noise.
};

// The margin that the difference between the two means exceeds with this `chance`. What a baseline
// is too small to show is taken from `assumed`: that is the noise, and half of it is the drift.
Margin margin_of(Noise noise, const Runs& baseline, const Runs& candidate, double chance,
                 double assumed);

// Convert between "worse by this fraction" and a difference of logarithms. A rate can fall by at
// most 100%, while a time can rise by any amount.
double to_difference(double fraction, bool higher_is_better);
double to_fraction(double difference, bool higher_is_better);

}  // namespace cubeprobe::stats
