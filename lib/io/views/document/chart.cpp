#include "lib/io/views/document/chart.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace cubeprobe::views {
namespace {

// Averages the matrix over square blocks. A block takes the ids of its first row and column.
Matrix in_blocks(const Matrix& whole, std::size_t side) {
  Matrix blocks{{whole.rows.label}, {whole.columns.label}, whole.unit, whole.sampled};
  for (std::size_t at = 0; at < whole.rows.ids.size(); at += side)
    blocks.rows.ids.push_back(whole.rows.ids[at]);
  for (std::size_t at = 0; at < whole.columns.ids.size(); at += side)
    blocks.columns.ids.push_back(whole.columns.ids[at]);
  const std::size_t columns = blocks.columns.ids.size();
  blocks.values.assign(blocks.rows.ids.size(), std::vector<std::optional<double>>(columns));
  std::vector<double> counts(blocks.values.size() * columns);
  for (std::size_t row = 0; row < whole.values.size(); ++row) {
    for (std::size_t column = 0; column < whole.values[row].size(); ++column) {
      const std::optional<double>& cell = whole.values[row][column];
      std::optional<double>& mean = blocks.values[row / side][column / side];
      if (cell)
        mean =
            std::lerp(mean.value_or(0), *cell, 1 / ++counts[row / side * columns + column / side]);
    }
  }
  return blocks;
}

}  // namespace

std::string ChartAxis::format(double value) const {
  if (unit == "B") return format_size(static_cast<Bytes>(std::min(value, 0x1p62)));
  if (spacing == Spacing::duration) return format_age(Seconds(value));
  return unit.empty() ? fmt::format("{:g}", value) : format_rate(value, unit);
}

Range range_of(std::span<const Curve> curves, double Mark::* coordinate) {
  Range range{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
  for (const Curve& curve : curves) {
    for (const Mark& mark : curve.marks)
      range = {std::min(range.low, mark.*coordinate), std::max(range.high, mark.*coordinate)};
  }
  return range;
}

std::string range_text(std::span<const Curve> curves, const ChartAxis& y) {
  const Range range = range_of(curves, &Mark::y);
  return fmt::format("{} to {}", y.format(range.low), y.format(range.high));
}

HeatMap::HeatMap(const Matrix& whole, std::size_t most) {
  const std::size_t side =
      divide_up(std::max(whole.rows.ids.size(), whole.columns.ids.size()), most);
  matrix_ = in_blocks(whole, side);
  const std::vector<double> values = matrix_.measured();
  least_ = std::ranges::min(values);
  most_ = std::ranges::max(values);
  // The smallest figure sets the unit's prefix, among those that format_rate has.
  const bool time = whole.unit == "s";
  scale_ = std::pow(
      1000, std::clamp(std::floor(std::log10(least_) / 3), time ? -3.0 : 0.0, time ? 0.0 : 5.0));
  const std::string text = format_rate(scale_, whole.unit);
  unit_ = text.substr(text.find(' ') + 1);
  if (whole.sampled) caveat_ = ", a sample of pairs";
  if (side > 1) caveat_ += fmt::format(", means of {0} by {0}", side);
}

std::string HeatMap::caption(const std::string& title) const {
  return fmt::format("{} in {}: {} (down) to {} (across){}", title, unit_, matrix_.rows.label,
                     matrix_.columns.label, caveat_);
}

std::string HeatMap::number(double value) const {
  return fmt::format("{:.{}f}", value / scale_,
                     std::max(0, 1 - static_cast<int>(std::floor(std::log10(least_ / scale_)))));
}

}  // namespace cubeprobe::views
