// The curves and tables that a result may have beside its one value.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/units.hpp"

namespace cubeprobe {

struct Axis {
  std::string label;
  std::string unit;  // Empty for ids.

  bool operator==(const Axis&) const = default;
};

// The seconds since a soak began.
inline Axis time_axis() {
  return {"time", "s"};
}

struct Series {
  struct Point {
    double x = 0;
    double y = 0;
    std::optional<double> peak;  // The best sample in any placement, where it serves as a bound.
  };

  std::string label;
  Axis x;
  Axis y;
  std::vector<Point> points;

  [[nodiscard]] bool is_over_time() const { return x == time_axis(); }
};

struct Matrix {
  struct Side {
    std::string label;
    std::vector<unsigned> ids;  // As the operating system numbers them.
  };

  Side rows;
  Side columns;
  std::string unit;
  bool sampled = false;  // The machine has too many pairs to measure them all.
  std::vector<std::vector<std::optional<double>>> values;  // By row, then by column.

  [[nodiscard]] std::vector<double> measured() const {
    std::vector<double> all;
    for (const auto& row : values) {
      for (const auto& cell : row) {
        if (cell) all.push_back(*cell);
      }
    }
    return all;
  }
};

// The size of a single cache at one level.
struct CacheSize {
  unsigned level = 0;
  std::optional<Bytes> found;  // From a knee of the curve.
  Bytes reported = 0;
};

struct Charts {
  std::optional<Series> series;
  std::optional<Matrix> matrix;
  std::vector<CacheSize> cache_sizes;
};

}  // namespace cubeprobe
