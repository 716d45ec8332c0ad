// Measures a search's choices afresh, since the samples that made them win are biased upward.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "lib/measure/placed_rounds.hpp"
#include "lib/measure/search.hpp"

namespace cubeprobe {

// Spread and peak depend on a sample's length, so it is shortened only when time is short.
inline constexpr Seconds usual_sample_time = std::chrono::milliseconds(5);
inline constexpr Seconds shortest_sample_time = std::chrono::microseconds(200);

struct MeasureTime {
  Seconds least{};  // Measure this long even if the estimate has settled.
  Seconds most{};   // Stop by this time, but finish at least one round.
};

struct Estimate {
  double rate = 0;  // Total work over total time.
  double peak = 0;
  std::size_t samples = 0;
  std::optional<double> spread;
  // The rate in each round. Errors come from these, since neighbouring samples are correlated.
  std::vector<double> rounds;

  // Sets every field but `rounds`.
  void summarize(std::span<const Sample> taken);
  // The relative standard error of the rate.
  [[nodiscard]] std::optional<double> error() const;
  [[nodiscard]] bool settled() const;
};

using Estimates = std::map<Choice, Estimate>;

struct Measurement {
  Estimates estimates;  // For every choice in the selection.
  Seconds span{};
  Provenance provenance;
  std::vector<std::pair<HostPlacement, Estimate>> elsewhere;  // The best choice in each other one.
};

// All the choices take turns, so their rates can be compared. The fastest gets most of the time.
Measurement measure_selection(Sampler& sampler, const Selection& selection, MeasureTime time);

// Changes the selection where its measurement contradicts it: a disturbance can mislead a whole
// search. Only a lead far beyond the noise replaces the fastest, so the new one's rate is unbiased.
Selection corrected(Selection selection, const Measurement& measured);

// Like `corrected`, for a cached selection. A smaller shape becomes the saturating one only if the
// measurement clearly shows it.
Selection reviewed(Selection selection, const Measurement& measured);

// A choice that measured above `fastest`, and didn't replace it, is its equal as far as the noise
// can tell. Gives all such choices one common rate, so that none lies above the result. The highest
// of their rates would be biased upward.
void pool_ties(Estimates& estimates, Choice fastest);

}  // namespace cubeprobe
