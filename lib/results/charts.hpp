// The curves and tables that a result may have beside its one value.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "lib/core/units.hpp"

namespace cubeprobe {

struct Axis {
  std::string label;
  std::string unit;  // Empty for ids.
};

struct Series {
  struct Point {
    double x = 0;
    double y = 0;
  };

  std::string label;
  Axis x;
  Axis y;
  std::vector<Point> points;
};

struct Matrix {
  struct Side {
    std::string label;
    std::vector<unsigned> ids;  // The operating system's.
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

  // The least and the most of a matrix that has a figure.
  struct Range {
    double least = 0;
    double most = 0;

    // From 0 to 1. A narrow range gets few shades, or noise among equals would look like structure.
    [[nodiscard]] double shade(double value) const {
      return (value - least) / std::max(most - least, most / 4);
    }
  };

  [[nodiscard]] Range range() const {
    const auto [least, most] = std::ranges::minmax(measured());
    return {least, most};
  }
};

// Of one cache of a level.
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
