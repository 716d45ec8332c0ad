#include "probes/engine/time_series.hpp"

namespace cubeprobe::probes {

void TimeSeries::Bucket::take(const Bucket& later) {
  *this = {later.end, total + later.total, weight + later.weight, count + later.count};
}

void TimeSeries::add(Seconds time, double value, double weight) {
  const bool opens = time <= opening && opening_points_ < most_points;
  const bool last_is_full =
      points_.size() == opening_points_ || points_.back().count == in_each_point_;
  if (last_is_full && points_.size() == opening_points_ + most_points) {
    std::vector<Bucket> merged(most_points / 2);
    for (std::size_t at = 0; at < most_points; ++at)
      merged[at / 2].take(points_[opening_points_ + at]);
    points_.resize(opening_points_);
    points_.insert(points_.end(), merged.begin(), merged.end());
    in_each_point_ *= 2;
  }
  if (last_is_full) points_.emplace_back();
  if (opens) ++opening_points_;
  points_.back().take({time.count(), value * weight, weight, 1});
}

double TimeSeries::mean() const {
  Bucket all;
  for (const Bucket& point : points_) all.take(point);
  return all.total / all.weight;
}

std::vector<Series::Point> TimeSeries::points() const {
  std::vector<Series::Point> found;
  for (const Bucket& point : points_) found.push_back({point.end, point.total / point.weight});
  return found;
}

}  // namespace cubeprobe::probes
