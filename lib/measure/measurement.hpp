// Measures a search's choices afresh, since the samples that made them win are biased upward.
#pragma once

#include <map>
#include <optional>
#include <span>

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

struct Measurement {
  std::map<Choice, Estimate> estimates;  // For every choice in the selection.
  Seconds span{};
};

// All the choices take turns, so their rates can be compared. The fastest gets most of the time.
Measurement measure_selection(Sampler& sampler, const Selection& selection, MeasureTime time);

// Changes the selection where its measurement contradicts it: a disturbance can mislead a whole
// search. Only a lead far beyond the noise replaces the fastest, so the new one's rate is unbiased.
// The choice with ordinary stores moves to the new worker count, where it may still need measuring.
Selection corrected(Selection selection, const Measurement& measured);

// Like `corrected`, for a cached selection. The fastest choice stays, and the saturating one
// changes only if the measurement clearly contradicts it.
Selection reviewed(Selection selection, const Measurement& measured);

}  // namespace cubeprobe
