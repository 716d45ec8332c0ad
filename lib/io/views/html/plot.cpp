#include "lib/io/views/html/plot.hpp"

#include <algorithm>

#include "lib/io/views/html/parts.hpp"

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

}  // namespace

double Plot::across(double x) const {
  return plot_left + std::clamp(x_.at(x), 0.0, 1.0) * (right_ - plot_left);
}

double Plot::down(double y) const {
  return bottom_ - std::clamp(y_.at(y), 0.0, 1.0) * (bottom_ - plot_top);
}

void Plot::add(std::span<const Mark> marks, std::size_t colour, const std::string& name,
               Stroke stroke) {
  const bool dotted = stroke == Stroke::dots || stroke == Stroke::dots_and_line;
  const double radius = marks.size() > 12 ? 1.8 : 3.2;
  Markup path;
  Markup dots;
  for (const auto& [x, y, value, role] : marks) {
    path += markup("{:.1f},{:.1f} ", across(x), down(y));
    if (dotted)
      dots += markup(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", across(x), down(y), radius);
    if (!value.empty()) tips_ += tip(across(x), down(y), value, size_.width);
  }
  if (stroke != Stroke::dots) dots += markup(R"(<polyline points="{}"/>)", path);
  const std::string style =
      fmt::format("c{}{}", colour % plot_colours, stroke == Stroke::dashes ? " dashes" : "");
  data_ += markup(R"(<g class="series {}">{}</g>)", style, dots);
  if (!name.empty()) legend_ += markup(R"(<li class="{}">{}</li>)", style, name);
}

void Plot::bars(std::span<const double> heights, std::size_t colour) {
  const double width = (right_ - plot_left) / static_cast<double>(heights.size());
  Markup all;
  for (std::size_t at = 0; at < heights.size(); ++at) {
    if (heights[at] == 0) continue;
    const double top =
        std::min(down(heights[at]), bottom_ - 2);  // Even a tiny bar must be visible.
    all += markup(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                  plot_left + static_cast<double>(at) * width, top, width - 1, bottom_ - top);
  }
  data_ += markup(R"(<g class="series c{}">{}</g>)", colour % plot_colours, all);
}

void Plot::ring(double x, double y, std::size_t colour) {
  behind_ +=
      markup(R"(<path class="boundary" d="M{:.1f} {:.1f}V{}"/>)", across(x), down(y), bottom_);
  data_ += markup(R"(<circle class="knee c{}" cx="{:.1f}" cy="{:.1f}" r="7"/>)",
                  colour % plot_colours, across(x), down(y));
}

void Plot::landmark(double x, double y, const std::string& text, bool below) {
  tips_ += markup(R"(<circle class="figure" cx="{:.1f}" cy="{:.1f}" r="4.5"/>)"
                  R"(<text class="remark" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)",
                  across(x), down(y), across(x) + (below ? 8 : -8), down(y) + (below ? 14 : -7),
                  below ? "start" : "end", text);
}

void Plot::boundary(double x, const std::string& word) {
  if (x <= x_.low || x >= x_.high) return;
  behind_ += markup(
      R"(<path class="boundary" d="M{:.1f} {}V{}"/><text class="remark" x="{:.1f}" y="{}">{}</text>)",
      across(x), plot_top, bottom_, across(x), plot_top - 4, word);
}

void Plot::band(double low, double middle, double high, const std::string& name) {
  behind_ += markup(R"(<rect class="band" x="{}" y="{:.1f}" width="{}" height="{:.1f}"/>)"
                    R"(<path class="boundary" d="M{} {:.1f}H{}"/>)",
                    plot_left, down(high), right_ - plot_left, down(low) - down(high), plot_left,
                    down(middle), right_);
  legend_ += markup(R"(<li class="band">{}</li>)", name);
}

Markup Plot::card(const std::string& title, const std::string& note) const {
  Markup axes;
  for (const auto& [value, label] : y_.ticks) {
    axes +=
        markup(R"(<path d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
               plot_left, down(value), right_, plot_left - 6, down(value) + 3.5, label);
  }
  for (const auto& [value, label] : x_.ticks) {
    axes += markup(R"(<path d="M{:.1f} {}v4"/><text x="{:.1f}" y="{}">{}</text>)", across(value),
                   bottom_, kept_inside(across(value), text_width(label), size_.width),
                   bottom_ + 16, label);
  }
  axes += markup(R"(<text x="{}" y="{}">{}</text>)", (plot_left + right_) / 2, size_.height - 3,
                 x_label_);
  Markup body = markup(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}"><g class="axes">{}</g>{}{}{}</svg>)",
      size_.width, size_.height, title, axes, behind_, data_, tips_);
  if (!legend_.empty()) body += markup(R"(<ul class="legend">{}</ul>)", legend_);
  return html_card(title, note, body);
}

}  // namespace cubeprobe::views
