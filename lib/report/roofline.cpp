#include "lib/report/roofline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace cubeprobe {

double rate_at(const Series& curve, Bytes working_set) {
  const auto size = static_cast<double>(working_set);
  const auto above = std::ranges::upper_bound(curve.points, size, {}, &Series::Point::x);
  if (above == curve.points.begin()) return above->y;
  const auto below = std::prev(above);
  if (above == curve.points.end()) return below->y;
  return std::lerp(below->y, above->y, std::log2(size / below->x) / std::log2(above->x / below->x));
}

Series peaks_of(Series curve) {
  for (Series::Point& point : curve.points) point.y = std::max(point.y, point.peak.value_or(0));
  return curve;
}

Series without_dips(Series curve) {
  for (std::size_t after = curve.points.size(); after-- > 1;) {
    curve.points[after - 1].y = std::max(curve.points[after - 1].y, curve.points[after].y);
  }
  return curve;
}

std::vector<Bytes> doubtful_sizes(const Series& curve) {
  constexpr double least_doubt = 0.04;
  const std::vector<Series::Point> points = without_dips(curve).points;
  std::multimap<double, Bytes, std::greater<>> by_weight;
  double slope_before = 0;
  for (std::size_t at = 1; at < points.size(); ++at) {
    const auto& [from, to] = std::pair(points[at - 1], points[at]);
    const double octaves = std::log2(to.x / from.x);
    const double fall = from.y - to.y;
    // How far this segment's midpoint lies from the extension of the previous segment.
    const double doubt = std::min(fall, std::abs(fall - slope_before * octaves)) / (from.y + to.y);
    if (doubt > least_doubt)
      by_weight.emplace(doubt * octaves, static_cast<Bytes>(std::sqrt(from.x * to.x)));
    slope_before = fall / octaves;
  }
  std::vector<Bytes> sizes;
  for (const auto& [weight, size] : by_weight) sizes.push_back(size);
  return sizes;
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
