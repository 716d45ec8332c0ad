// Charts of curves, and matrices.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/report/charts.hpp"

namespace cubeprobe::views {

struct Range {
  double low = 0;
  double high = 0;
};

// How an axis spaces and labels its values.
enum class Spacing {
  linear,    // From 0.
  counts,    // From 0, with a tick at each value.
  workers,   // Like counts, but logarithmic if they go past 8.
  sizes,     // Logarithmic, in bytes.
  duration,  // From 0, in seconds.
  decades,   // Logarithmic, over whole powers of ten.
  exact,     // Linear, over just its range.
  dates,     // In seconds since 1970.
  none,      // From 0 to 1, with no ticks.
};

struct ChartAxis {
  std::string label;
  std::string unit;
  Spacing spacing = Spacing::linear;
  std::optional<Range> range;  // By default, that of the marks.

  [[nodiscard]] std::string format(double value) const;
};

struct Mark {
  enum class Role {
    point,
    knee,         // The curve levels off here.
    aside,        // It is not part of the curve, and its note says what it is.
    named_above,  // Likewise, and the note is always shown, above the mark or below it.
    named_below,
  };

  double x = 0;
  double y = 0;
  std::string note;
  Role role = Role::point;
  std::string tip;  // Shown on hover, in place of the two values.

  [[nodiscard]] bool is_on_curve() const { return role <= Role::knee; }
};

// `bars` are adjacent, and fill the x axis.
enum class Stroke { dots_and_line, dots, line, dashes, bars };

struct Curve {
  std::string label;  // Distinguishes the curve from the chart's others.
  std::vector<Mark> marks;
  Stroke stroke = Stroke::dots_and_line;
  std::optional<std::size_t> colour;  // Set if it must be the same in every chart.
  std::string caption;                // Its name where it is drawn without the chart's title.
};

// A named place along the x axis, or the stretch from there to `end`.
struct Boundary {
  std::string name;
  double x = 0;
  std::optional<double> end;
};

// A shaded range of y, with a line at `middle`.
struct Band {
  std::string name;
  Range range;
  double middle = 0;
};

// How many colours curves can have.
inline constexpr std::size_t plot_colours = 6;

// It has at least one curve, and each curve has a mark.
struct Chart {
  std::string title;
  ChartAxis x;
  ChartAxis y;
  std::vector<Curve> curves;
  std::vector<Boundary> boundaries;
  std::optional<Band> band;
  std::string note;      // Beside the title. By default, the range of y.
  std::string sentence;  // On what it shows. Only a page has it.
  bool wide = false;

  // The title, and the axes unless it names them: for text, which draws no axes.
  [[nodiscard]] std::string title_with_axes() const {
    return title.ends_with(x.label) ? title : title + ": " + y.label + " by " + x.label;
  }
  // Whether bars or a table of its points can stand for it. Only HTML draws the others.
  [[nodiscard]] bool is_plain() const { return x.spacing <= Spacing::duration; }
};

// The least and the most of one coordinate of the marks.
Range range_of(std::span<const Curve> curves, double Mark::* coordinate);
// Such as "1.20 ns to 95.0 ns".
std::string range_text(std::span<const Curve> curves, const ChartAxis& y);

struct MatrixChart {
  std::string title;
  Matrix matrix;
};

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
  // "latency in ns: CPU (down) to CPU (across)", and the caveat.
  [[nodiscard]] std::string caption(const std::string& title) const;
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
