// Measures many points, of a curve or a matrix, in rounds of one sample each. So a change in the
// machine's speed falls on all of them alike, and bends no curve.
#pragma once

#include "lib/measure/measurement.hpp"
#include "lib/report/trust.hpp"

namespace cubeprobe {

struct Rounds {
  PlacedRounds::Samples samples;  // By point, then by round.
  Seconds span{};
  Provenance provenance;
  std::vector<std::pair<HostPlacement, PlacedRounds::Samples>> elsewhere;
  std::vector<double> best_rates;  // Each point's highest, in any placement.

  // With fewer rounds, a median can't leave out an interrupted sample.
  static constexpr std::size_t least = fewest_samples;
  // More rounds than this hardly move a median.
  static constexpr std::size_t enough = 9;
  static constexpr std::size_t unlimited = SIZE_MAX;
  [[nodiscard]] bool few() const { return samples.front().size() < least; }
  // The median, because a point has few samples and an interrupted one would distort a mean.
  [[nodiscard]] double median_rate(std::size_t point) const;
  // The mean of the faster half of the samples: the rate with the core's caches to itself.
  [[nodiscard]] double undisturbed_rate(std::size_t point) const;
  using RateOf = double (Rounds::*)(std::size_t point) const;
  // The geometric mean of these points' rates, so that it agrees with a chart of them. For the peak
  // and the spread, each round counts as one sample.
  [[nodiscard]] Estimate estimate(std::span<const std::size_t> points,
                                  RateOf rate_of = &Rounds::median_rate) const;
};

// Given the first round's rates so far, returns more points to measure, or none to stop.
using MorePoints = std::function<std::vector<Choice>(std::span<const double> rates)>;

struct RoundLimits {
  Seconds most{};
  Seconds most_while_few = most;  // A figure of too few rounds can't be judged, so it may overrun.
  std::size_t most_rounds = Rounds::unlimited;
};

// Ends within its time, though never before one round, or once it has `most_rounds` over a span
// that is worth keeping. `more` is asked only while enough rounds would still fit, and its points
// follow the others in the result.
Rounds measure_in_rounds(Sampler& sampler, std::vector<Choice> points, RoundLimits limits,
                         std::uint32_t seed, const MorePoints& more = {});

}  // namespace cubeprobe
