// The fresh measurement of what a search chose, whose own samples are biased upward by having won.
#pragma once

#include <map>
#include <optional>

#include "lib/measure/search.hpp"

namespace cubeprobe {

struct MeasureTime {
  Seconds least{};  // It goes on this long even if the estimate has settled.
  Seconds most{};   // It ends by then, though never before one round.
};

struct Measurement {
  std::map<Choice, double> rates;  // Sustained, for every choice in the selection.
  Seconds span{};
  // The rest describe the fastest choice.
  std::size_t samples = 0;
  double peak = 0;
  std::optional<double> spread;
  std::optional<double> error;  // The relative standard error of its rate.
  bool settled = false;
};

// All the choices take turns, so their rates can be compared. The fastest gets most of the time.
Measurement measure(Sampler& sampler, const Selection& selection, MeasureTime time);

}  // namespace cubeprobe
