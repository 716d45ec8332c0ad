#include "lib/io/views/model/charts.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "lib/report/wording.hpp"

namespace cubeprobe::views {
namespace {

// The total size of each level of cache that the result's workers have.
std::map<std::string, double> cache_boundaries(const DeviceReport* device, const Point& point) {
  if (device == nullptr) return {};
  if (device->gpu) return {{"L2", static_cast<double>(device->gpu->cache_bytes)}};
  const std::set<CpuId> used(point.cpus.begin(), point.cpus.end());
  std::vector<Cpu> cpus = device->machine.topology.cpus;
  std::erase_if(cpus, [&](const Cpu& cpu) { return !used.contains(cpu.id); });
  std::map<std::string, double> levels;
  for (const CacheCount& caches : count_caches(cpus))
    levels[fmt::format("L{}", caches.level)] += static_cast<double>(caches.bytes * caches.count);
  return levels;
}

Curve worker_curve(const Result& result, const Figures& figures) {
  const auto mark = [](const Point& point, std::string note, Mark::Role role) {
    return Mark{static_cast<double>(point.workers), point.value, std::move(note), role};
  };
  Curve curve{result.description.title, result.description.row};
  for (const Point& shape : figures.shapes()) {
    const bool knee = figures.saturation_reached() && shape.workers == figures.saturating().workers;
    std::string note = knee ? "saturates" : "";
    if (figures.read_ceiling && shape.workers == figures.fastest.workers)
      note = fmt::format("{:.0f}% of read", figures.value() / *figures.read_ceiling * 100);
    curve.marks.push_back(mark(shape, note, knee ? Mark::Role::knee : Mark::Role::point));
  }
  std::ranges::sort(curve.marks, {}, &Mark::x);
  if (const auto& ordinary = figures.ordinary_stores();
      ordinary && ordinary->value != figures.value())
    curve.marks.push_back(mark(*ordinary, "with ordinary stores", Mark::Role::aside));
  if (const auto& plain = figures.plain_loop())
    curve.marks.push_back(mark(*plain, "for a plain loop", Mark::Role::aside));
  return curve;
}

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

std::vector<Mark> Chart::all_marks() const {
  std::vector<Mark> all;
  for (const Curve& curve : curves) all.insert(all.end(), curve.marks.begin(), curve.marks.end());
  return all;
}

std::string format_on(const Axis& axis, double value) {
  if (axis.unit == "B") return format_size(static_cast<Bytes>(std::min(value, 0x1p62)));
  if (axis == time_axis()) return format_age(Seconds(value));
  return axis.unit.empty() ? fmt::format("{:g}", value) : format_rate(value, axis.unit);
}

std::string range_text(const Chart& chart) {
  const auto [least, most] = std::ranges::minmax(chart.all_marks(), {}, &Mark::y);
  return fmt::format("{} to {}", format_on(chart.y, least.y), format_on(chart.y, most.y));
}

std::vector<Chart> series_charts(std::span<const Result> results, const Report& report) {
  std::vector<Chart> charts;
  for (const Result& result : results) {
    if (!result.figures() || !result.figures()->charts.series) continue;
    const Series& series = *result.figures()->charts.series;
    const std::string device = result.id.device;
    const std::string title = (device == "cpu" ? "" : device + " ") + result.description.chart;
    if (charts.empty() || charts.back().title != title || charts.back().x != series.x ||
        charts.back().y != series.y) {
      charts.push_back({title, series.x, series.y});
      if (series.x.unit == "B")
        charts.back().boundaries =
            cache_boundaries(find_device(report, device), result.figures()->fastest);
    }
    Curve& curve = charts.back().curves.emplace_back(Curve{series.label, result.description.row});
    for (const auto& [x, y] : series.points) curve.marks.push_back({x, y});
  }
  return charts;
}

std::vector<Chart> worker_charts(std::span<const Result> results) {
  std::vector<Chart> charts;
  for (const Result& result : results) {
    if (!result.figures() || result.description.kind != ResultKind::memory_sweep ||
        !result.id.is_of_cpu())
      continue;
    if (charts.empty() || charts.back().y.unit != result.unit)
      charts.push_back({"Rate against workers", {"workers"}, {"rate", result.unit}});
    charts.back().curves.push_back(worker_curve(result, *result.figures()));
  }
  return charts;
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

std::string HeatMap::number(double value) const {
  return fmt::format("{:.{}f}", value / scale_,
                     std::max(0, 1 - static_cast<int>(std::floor(std::log10(least_ / scale_)))));
}

}  // namespace cubeprobe::views
