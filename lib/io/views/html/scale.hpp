// An axis of a chart: its range, its ticks, and where a value lies on it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/io/views/document/chart.hpp"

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

// The scale for one coordinate of the curves' marks.
Scale scale_of(const ChartAxis& axis, std::span<const Curve> curves, double Mark::* coordinate);

}  // namespace cubeprobe::views
