// The least time that a kernel can take, from what has been measured.
#pragma once

#include <string_view>

#include "lib/report/charts.hpp"

namespace cubeprobe {

// Interpolates the curve linearly in log2 of the size. Beyond its ends the curve is flat.
double rate_at(const Series& curve, Bytes working_set);
// The curve of the points' peaks, where they have them.
Series peaks_of(Series curve);
// Raises each point to the best rate after it: a smaller working set fits wherever a larger does.
Series without_dips(Series curve);

// The midpoints of the segments where the curve bends and `rate_at` may be far off, worst first.
std::vector<Bytes> doubtful_sizes(const Series& curve);

enum class Bound { memory, compute, launch };
std::string_view name_of(Bound bound);

// The time that each limit alone would take. They overlap, so the least time is their maximum.
struct Roofline {
  Seconds memory{};
  std::optional<Seconds> compute;
  std::optional<Seconds> launch;

  [[nodiscard]] Seconds least_time() const;
  [[nodiscard]] Bound bound() const;
};

}  // namespace cubeprobe
