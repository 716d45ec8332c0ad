// A chart as inline SVG. It has no script: the style sheet shows a point's value on hover.
#pragma once

#include <span>

#include "lib/io/views/html/markup.hpp"
#include "lib/io/views/html/scale.hpp"
#include "lib/io/views/model/charts.hpp"

namespace cubeprobe::views {

// The number of series colours in the style sheet.
inline constexpr std::size_t plot_colours = 6;

enum class Stroke { dots_and_line, dots, line, dashes };

class Plot {
 public:
  struct Size {
    double width;
    double height;
  };
  // A card is as wide as a phone's screen, so that its text isn't scaled down there.
  static constexpr Size card_size{350, 220};
  static constexpr Size full_size{800, 420};

  Plot(Scale x, Scale y, std::string x_label, Size size = card_size)
      : x_(std::move(x)), y_(std::move(y)), x_label_(std::move(x_label)), size_(size) {}

  // Adds a series, which is in the legend if it has a name. A mark's note shows on hover.
  void add(std::span<const Mark> marks, std::size_t colour, const std::string& name = "",
           Stroke stroke = Stroke::dots_and_line);
  // Draws adjacent bars across the whole chart.
  void bars(std::span<const double> heights, std::size_t colour);
  // Circles a point, and draws a line from it down to the axis.
  void ring(double x, double y, std::size_t colour);
  // Draws a dot, with a text that is always shown.
  void landmark(double x, double y, const std::string& text, bool below);
  // Draws a vertical line, with a word above it.
  void boundary(double x, const std::string& word);
  // Shades a horizontal band across the whole chart, with a line at `middle`.
  void band(double low, double middle, double high, const std::string& name);

  [[nodiscard]] Markup card(const std::string& title, const std::string& note = "") const;

 private:
  [[nodiscard]] double across(double x) const;
  [[nodiscard]] double down(double y) const;

  Scale x_;
  Scale y_;
  std::string x_label_;
  Size size_;
  double right_ = size_.width - 10;
  double bottom_ = size_.height - 36;
  Markup behind_;
  Markup data_;
  Markup tips_;  // Tooltips, drawn last so that nothing covers them.
  Markup legend_;
};

}  // namespace cubeprobe::views
