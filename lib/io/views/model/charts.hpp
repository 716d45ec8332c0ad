// Charts and heat maps, built from the results' descriptions. Each view draws them in its own way.
#pragma once

#include "lib/report/report.hpp"

namespace cubeprobe::views {

struct Mark {
  enum class Role {
    point,
    knee,   // The curve levels off here.
    aside,  // The mark is not part of the curve, and its note says what it is.
  };

  double x = 0;
  double y = 0;
  std::string note;
  Role role = Role::point;
};

struct Curve {
  std::string label;   // Distinguishes the curve from the chart's others.
  std::string result;  // The row label of the curve's result.
  std::vector<Mark> marks;
  std::optional<std::size_t> colour;  // Set if it must be the same in every chart.
};

struct Chart {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  std::map<std::string, double> boundaries;  // Named places along x.

  [[nodiscard]] std::vector<Mark> all_marks() const;
  // Latency over size spans two orders of magnitude, so a linear axis would hide the caches.
  [[nodiscard]] bool logarithmic() const { return x.unit == "B" && y.unit == "s"; }
};

// Formats a value in its axis's unit: a size, a bare number, or a unit with a decimal prefix.
std::string format_on(const Axis& axis, double value);
// The range of the chart's y values, such as "1.20 ns to 95.0 ns".
std::string range_text(const Chart& chart);

// Charts every series in `results`. On an axis of sizes, the cache sizes are the boundaries.
std::vector<Chart> series_charts(std::span<const Result> results, const Report& report);
// Rate against workers: a chart for each unit, with a curve for each result that sweeps memory.
std::vector<Chart> worker_charts(std::span<const Result> results);

// A matrix, with all its figures in one unit so that a cell needs only a number.
class HeatMap {
 public:
  // A matrix with more rows or columns than `most` is shown as the means of square blocks.
  HeatMap(const Matrix& whole, std::size_t most);

  [[nodiscard]] const Matrix& matrix() const { return matrix_; }
  [[nodiscard]] const std::string& unit() const { return unit_; }
  [[nodiscard]] std::string number(double value) const;
  // A shade from 0 to 1. A narrow range gets few shades, or noise would look like structure.
  [[nodiscard]] double shade(double value) const {
    return (value - least_) / std::max(most_ - least_, most_ / 4);
  }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }
  // Says whether the pairs are a sample or the cells are blocks. Empty, or it starts with a comma.
  [[nodiscard]] const std::string& caveat() const { return caveat_; }

 private:
  Matrix matrix_;
  double least_ = 0;
  double most_ = 0;
  double scale_ = 1;
  std::string unit_;
  std::string caveat_;
};

}  // namespace cubeprobe::views
