#include "lib/io/views/layout/result_charts.hpp"

#include <set>

#include "lib/base/text.hpp"

namespace cubeprobe::views {
namespace {

// The total size of each level of cache that the result's workers have.
std::vector<Boundary> cache_boundaries(const DeviceReport* device, const Point& point) {
  if (device == nullptr) return {};
  if (device->gpu) return {{"L2", static_cast<double>(device->gpu->cache_bytes)}};
  const std::set<CpuId> used(point.cpus.begin(), point.cpus.end());
  std::vector<Cpu> cpus = device->machine.topology.cpus;
  std::erase_if(cpus, [&](const Cpu& cpu) { return !used.contains(cpu.id); });
  std::map<std::string, double> levels;
  for (const CacheCount& caches : count_caches(cpus))
    levels[fmt::format("L{}", caches.level)] += static_cast<double>(caches.bytes * caches.count);
  std::vector<Boundary> boundaries;
  for (const auto& [name, bytes] : levels) boundaries.push_back({name, bytes});
  return boundaries;
}

Curve worker_curve(const Result& result, const Figures& figures) {
  const auto mark = [](const Point& point, std::string note, Mark::Role role) {
    return Mark{static_cast<double>(point.workers), point.value, std::move(note), role};
  };
  Curve curve{result.description.title};
  for (const Point& shape : figures.shapes()) {
    const bool knee = figures.saturation_reached() && shape.workers == figures.saturating().workers;
    std::string note = knee ? "saturates" : "";
    if (figures.read_ceiling && shape.workers == figures.fastest.workers)
      note = fmt::format("{:.0f}% of read", figures.value() / *figures.read_ceiling * 100);
    curve.marks.push_back(mark(shape, note, knee ? Mark::Role::knee : Mark::Role::point));
  }
  std::ranges::sort(curve.marks, {}, &Mark::x);
  if (const Point* const ordinary = figures.ordinary_stores();
      ordinary != nullptr && ordinary->value != figures.value())
    curve.marks.push_back(mark(*ordinary, "with ordinary stores", Mark::Role::aside));
  if (const Point* const plain = figures.plain_loop())
    curve.marks.push_back(mark(*plain, "for a plain loop", Mark::Role::aside));
  return curve;
}

Chart empty_chart(const std::string& title, const Series& series) {
  Chart chart{title, {series.x.label, series.x.unit}, {series.y.label, series.y.unit}};
  if (series.x.unit.empty()) chart.x.spacing = Spacing::counts;
  if (series.is_over_time()) chart.x.spacing = Spacing::duration;
  if (series.x.unit == "B") chart.x.spacing = Spacing::sizes;
  // Latency over size spans two orders of magnitude, so a linear axis would hide the caches.
  if (series.x.unit == "B" && series.y.unit == "s") chart.y.spacing = Spacing::decades;
  return chart;
}

}  // namespace

bool have_same_axes(const Chart& one, const Chart& other) {
  return std::tie(one.x.label, one.x.unit, one.y.label, one.y.unit) ==
         std::tie(other.x.label, other.x.unit, other.y.label, other.y.unit);
}

std::vector<Chart> series_charts(std::span<const Result> results, const Report& report) {
  std::vector<Chart> charts;
  for (const Result& result : results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr || !figures->charts.series) continue;
    const Series& series = *figures->charts.series;
    const std::string device = result.id.is_of_cpu() ? "" : result.id.device + " ";
    Chart own = empty_chart(device + result.description.chart, series);
    if (own.x.spacing == Spacing::sizes)
      own.boundaries = cache_boundaries(find_device(report, result.id.device), figures->fastest);
    if (charts.empty() || charts.back().title != own.title || !have_same_axes(charts.back(), own))
      charts.push_back(own);

    const std::string& row = result.description.row;
    Curve curve{.label = series.label, .caption = device + row};
    if (row.find(escaped(series.label, {{' ', "-"}})) == std::string::npos)
      curve.caption += ", " + series.label;
    for (const auto& [x, y, peak] : series.points) curve.marks.push_back({x, y});
    charts.back().curves.push_back(curve);
  }
  return charts;
}

std::vector<Chart> worker_charts(std::span<const Result> results) {
  std::vector<Chart> charts;
  for (const Result& result : results) {
    if (result.figures() == nullptr || result.description.kind != ResultKind::memory_sweep ||
        !result.id.is_of_cpu())
      continue;
    if (charts.empty() || charts.back().y.unit != result.unit)
      charts.push_back(
          {"Rate against workers", {"workers", "", Spacing::workers}, {"rate", result.unit}});
    charts.back().curves.push_back(worker_curve(result, *result.figures()));
  }
  return charts;
}

}  // namespace cubeprobe::views
