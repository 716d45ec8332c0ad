// Draws a chart as inline SVG. It has no script: the style sheet shows a point's value on hover.
#include <algorithm>

#include "lib/io/views/html/cards.hpp"
#include "lib/io/views/html/scale.hpp"

namespace cubeprobe::views {
namespace {

constexpr double plot_left = 70;
constexpr double plot_top = 16;

// A generous guess, since only the browser knows the font.
double text_width(const std::string& text) {
  return 6.1 * static_cast<double>(text.size());
}

// The position nearest `x` at which a centred text of this width stays inside the chart.
double kept_inside(double x, double width, double plot_width) {
  return std::max(width / 2, std::min(x, plot_width - width / 2));
}

Markup tip(double x, double y, const std::string& value, double plot_width) {
  const double width = text_width(value) + 14;
  const double middle = kept_inside(x, width, plot_width);
  const double top = y < 40 ? y + 12 : y - 32;
  return markup(R"(<g class="point"><circle cx="{:.1f}" cy="{:.1f}" r="8"/><g class="tip">)"
                R"(<rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="20" rx="5"/>)"
                R"(<text x="{:.0f}" y="{:.0f}">{}</text></g></g>)",
                x, y, middle - width / 2, top, width, middle, top + 14, value);
}

class Plot {
 public:
  explicit Plot(const Chart& chart) : chart_(chart) {
    for (const Boundary& boundary : chart.boundaries) add_boundary(boundary);
    if (chart.band) add_band(*chart.band);
  }

  void add_curve(const Curve& curve, std::size_t colour) {
    if (curve.stroke == Stroke::bars) {
      add_bars(curve.marks, colour);
      return;
    }
    Curve line{curve.label, {}, curve.stroke};
    for (const Mark& mark : curve.marks) {
      if (mark.is_on_curve()) line.marks.push_back(mark);
      if (mark.role == Mark::Role::knee) {
        add_ring(mark, colour);
        line.label += ", saturates at " + chart_.x.format(mark.x);
      }
      if (mark.role >= Mark::Role::named_above) add_named(mark);
    }
    add_series(line, colour);
  }

  [[nodiscard]] Markup picture(const std::string& title) const {
    Markup axes;
    for (const auto& [value, label] : y_.ticks) {
      axes +=
          markup(R"(<path d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
                 plot_left, down(value), right_, plot_left - 6, down(value) + 3.5, label);
    }
    for (const auto& [value, label] : x_.ticks) {
      axes += markup(R"(<path d="M{:.1f} {}v4"/><text x="{:.1f}" y="{}">{}</text>)", across(value),
                     bottom_, kept_inside(across(value), text_width(label), width_), bottom_ + 16,
                     label);
    }
    axes += markup(R"(<text x="{}" y="{}">{}</text>)", (plot_left + right_) / 2, height_ - 3,
                   chart_.x.label);
    Markup svg = markup(
        R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}"><g class="axes">{}</g>{}{}{}</svg>)",
        width_, height_, title, axes, behind_, data_, tips_);
    if (!legend_.empty()) svg += markup(R"(<ul class="legend">{}</ul>)", legend_);
    return svg;
  }

 private:
  [[nodiscard]] double across(double x) const {
    return plot_left + std::clamp(x_.at(x), 0.0, 1.0) * (right_ - plot_left);
  }
  [[nodiscard]] double down(double y) const {
    return bottom_ - std::clamp(y_.at(y), 0.0, 1.0) * (bottom_ - plot_top);
  }

  [[nodiscard]] std::string tip_of(const Mark& mark) const {
    if (!mark.tip.empty()) return mark.tip;
    const std::string place = chart_.x.unit.empty() ? "· " + chart_.x.label + ":" : "at";
    return fmt::format("{} {} {}", chart_.y.format(mark.y), place, chart_.x.format(mark.x));
  }

  void add_series(const Curve& curve, std::size_t colour) {
    const bool dotted = curve.stroke == Stroke::dots ||
                        (curve.stroke == Stroke::dots_and_line && curve.marks.size() <= 100);
    const double radius = curve.marks.size() > 12 ? 1.8 : 3.2;
    Markup path;
    Markup shapes;
    for (const Mark& mark : curve.marks) {
      const double x = across(mark.x);
      const double y = down(mark.y);
      path += markup("{:.1f},{:.1f} ", x, y);
      if (dotted) shapes += markup(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", x, y, radius);
      tips_ += tip(x, y, tip_of(mark), width_);
    }
    if (curve.stroke != Stroke::dots) shapes += markup(R"(<polyline points="{}"/>)", path);
    const std::string style =
        fmt::format("c{}{}{}", colour, curve.stroke == Stroke::dashes ? " dashes" : "",
                    curve.stroke == Stroke::dots ? " dots" : "");
    data_ += markup(R"(<g class="series {}">{}</g>)", style, shapes);
    if (!curve.label.empty()) legend_ += markup(R"(<li class="{}">{}</li>)", style, curve.label);
  }

  void add_bars(std::span<const Mark> marks, std::size_t colour) {
    const double width = (right_ - plot_left) / static_cast<double>(marks.size());
    Markup bars;
    for (const Mark& mark : marks) {
      if (mark.y == 0) continue;
      const double top = std::min(down(mark.y), bottom_ - 2);  // Even a tiny bar must be visible.
      bars += markup(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                     across(mark.x) - width / 2, top, width - 1, bottom_ - top);
    }
    data_ += markup(R"(<g class="series c{}">{}</g>)", colour, bars);
  }

  // Circles a point, and draws a line from it down to the axis.
  void add_ring(const Mark& mark, std::size_t colour) {
    behind_ += markup(R"(<path class="boundary" d="M{:.1f} {:.1f}V{}"/>)", across(mark.x),
                      down(mark.y), bottom_);
    data_ += markup(R"(<circle class="knee c{}" cx="{:.1f}" cy="{:.1f}" r="7"/>)", colour,
                    across(mark.x), down(mark.y));
  }

  void add_named(const Mark& mark) {
    const bool below = mark.role == Mark::Role::named_below;
    const double x = across(mark.x);
    const double y = down(mark.y);
    tips_ += markup(R"(<circle class="figure" cx="{:.1f}" cy="{:.1f}" r="4.5"/>)"
                    R"(<text class="remark" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)",
                    x, y, x + (below ? 8 : -8), y + (below ? 14 : -7), below ? "start" : "end",
                    mark.note);
  }

  void add_boundary(const Boundary& boundary) {
    if (boundary.x <= x_.low || boundary.x >= x_.high) return;
    const double left = across(boundary.x);
    const double right = across(boundary.end.value_or(boundary.x));
    behind_ +=
        boundary.end
            ? markup(R"(<rect class="stretch" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)",
                     left, plot_top, right - left, bottom_ - plot_top)
            : markup(R"(<path class="boundary" d="M{:.1f} {}V{}"/>)", left, plot_top, bottom_);
    behind_ += markup(R"(<text class="remark" x="{:.1f}" y="{}">{}</text>)", (left + right) / 2,
                      plot_top - 4, boundary.name);
  }

  void add_band(const Band& band) {
    const double top = down(band.range.high);
    behind_ += markup(R"(<rect class="band" x="{}" y="{:.1f}" width="{}" height="{:.1f}"/>)"
                      R"(<path class="boundary" d="M{} {:.1f}H{}"/>)",
                      plot_left, top, right_ - plot_left, down(band.range.low) - top, plot_left,
                      down(band.middle), right_);
    legend_ += markup(R"(<li class="band">{}</li>)", band.name);
  }

  const Chart& chart_;
  Scale x_ = scale_of(chart_.x, chart_.curves, &Mark::x);
  Scale y_ = scale_of(chart_.y, chart_.curves, &Mark::y);
  // A card is as wide as a phone's screen, so that its text isn't scaled down there.
  double width_ = chart_.wide ? 800 : 350;
  double height_ = chart_.wide ? 420 : 220;
  double right_ = width_ - 10;
  double bottom_ = height_ - 36;
  Markup behind_;
  Markup data_;
  Markup tips_;  // Drawn last, so that nothing covers them.
  Markup legend_;
};

}  // namespace

Markup chart_card(const Chart& chart) {
  Plot plot(chart);
  for (std::size_t at = 0; const Curve& curve : chart.curves)
    plot.add_curve(curve, curve.colour.value_or(at++) % plot_colours);
  return html_card(chart.title, chart.note.empty() ? range_text(chart.curves, chart.y) : chart.note,
                   plot.picture(chart.title), chart.sentence);
}

}  // namespace cubeprobe::views
