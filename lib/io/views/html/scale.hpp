// An axis of a chart: its range, its ticks, and where a value lies on it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace cubeprobe::views {

struct Tick {
  double value = 0;
  std::string label;
};

struct Scale {
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<Tick> ticks;

  // A value's position on the axis, from 0 at `low` to 1 at `high`.
  [[nodiscard]] double at(double value) const;
};

// An axis from 0 to a round number that is at least `most`.
Scale linear_scale(double most, const std::string& unit);
// A linear axis a little wider than `least` to `most`, which must be above 0.
Scale range_scale(double least, double most, const std::string& unit);
// A logarithmic axis that spans whole powers of ten.
Scale decade_scale(double least, double most, const std::string& unit);
Scale size_scale(double least, double most);
// A linear axis with a tick at each of these counts, where there is room.
Scale count_scale(std::span<const double> counts);
// `first` and `last` are in seconds since 1970.
Scale time_scale(double first, double last);
// From 0, in seconds, minutes or hours.
Scale duration_scale(double seconds);

}  // namespace cubeprobe::views
