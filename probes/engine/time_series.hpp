// A figure over time, in memory that doesn't grow however long it runs.
#pragma once

#include <vector>

#include "lib/report/charts.hpp"

namespace cubeprobe::probes {

class TimeSeries {
 public:
  static constexpr std::size_t most_points = 200;  // Not counting those of the opening.
  // The first minutes are never merged, since a machine that overheats is only fast at first.
  static constexpr Seconds opening = std::chrono::minutes(5);

  // Adds a value that was measured up to `time`. Means are weighted by `weight`.
  void add(Seconds time, double value, double weight = 1);

  [[nodiscard]] bool empty() const { return points_.empty(); }
  [[nodiscard]] double mean() const;
  [[nodiscard]] double latest() const { return points_.back().total / points_.back().weight; }
  [[nodiscard]] std::vector<Series::Point> points() const;

 private:
  struct Bucket {
    double end = 0;
    double total = 0;
    double weight = 0;
    std::size_t count = 0;

    void take(const Bucket& later);
  };

  std::vector<Bucket> points_;
  std::size_t opening_points_ = 0;
  std::size_t in_each_point_ = 1;  // The values in a point. Merging pairs of points doubles it.
};

}  // namespace cubeprobe::probes
