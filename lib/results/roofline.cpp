#include "lib/results/roofline.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cubeprobe {

double rate_at(const Series& curve, Bytes working_set) {
  const auto size = static_cast<double>(working_set);
  const auto above = std::ranges::upper_bound(curve.points, size, {}, &Series::Point::x);
  if (above == curve.points.begin()) return above->y;
  const auto below = std::prev(above);
  if (above == curve.points.end()) return below->y;
  return std::lerp(below->y, above->y, std::log2(size / below->x) / std::log2(above->x / below->x));
}

std::string_view name_of(Bound bound) {
  return std::array{"memory", "compute", "launch"}.at(static_cast<std::size_t>(bound));
}

Seconds Roofline::least_time() const {
  return std::max({memory, compute.value_or(Seconds{}), launch.value_or(Seconds{})});
}

Bound Roofline::bound() const {
  if (memory == least_time()) return Bound::memory;
  return compute == least_time() ? Bound::compute : Bound::launch;
}

}  // namespace cubeprobe
