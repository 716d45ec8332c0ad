#include "lib/io/views/html/scale.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "lib/base/timestamp.hpp"
#include "lib/base/units.hpp"

namespace cubeprobe::views {
namespace {

// Formats a rate without trailing zeros: "20 GB/s", not "20.0 GB/s".
std::string round_rate(double value, const std::string& unit) {
  if (unit.empty()) return fmt::format("{:g}", value);
  const std::string text = format_rate(value, unit);
  const std::size_t blank = text.find(' ');
  return fmt::format("{:g}{}", std::stod(text), text.substr(blank));
}

// The smallest step of 1, 2 or 5 times a power of ten that covers `span` in `most_steps`.
double round_step(double span, int most_steps) {
  const double decade = std::pow(10, std::floor(std::log10(span / most_steps)));
  double step = decade;
  for (const double multiple : {2, 5, 10}) {
    if (span > step * most_steps) step = decade * multiple;
  }
  return step;
}

// From 0 to a round number that is at least `most`.
Scale linear_scale(double most, const std::string& unit) {
  const double step = round_step(most, 5);
  const auto steps = static_cast<int>(std::ceil(most / step));
  Scale scale{0, steps * step, false, {{0, "0"}}};
  for (int at = 1; at <= steps; ++at)
    scale.ticks.push_back({at * step, round_rate(at * step, unit)});
  return scale;
}

Scale duration_scale(double seconds) {
  std::pair<double, const char*> unit{1, "s"};
  for (const auto& larger : {std::pair(60.0, "min"), std::pair(3600.0, "h")}) {
    if (seconds > 3 * larger.first) unit = larger;
  }
  Scale scale = linear_scale(seconds / unit.first, "");
  scale.high *= unit.first;
  for (auto& tick : scale.ticks) tick = {tick.value * unit.first, tick.label + " " + unit.second};
  return scale;
}

Scale exact_scale(Range range, const std::string& unit) {
  Scale scale{range.low, range.high};
  const double step = round_step(scale.high - scale.low, 4);
  for (auto at = static_cast<int>(scale.low / step) + 1; at * step < scale.high; ++at) {
    scale.ticks.push_back({at * step, round_rate(at * step, unit)});
  }
  return scale;
}

Scale decade_scale(double least, double most, const std::string& unit) {
  const auto first = static_cast<int>(std::floor(std::log10(least)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(most))));
  Scale scale{std::pow(10, first), std::pow(10, last), true};
  for (int power = first; power <= last; power += 1 + (last - first) / 7) {
    scale.ticks.push_back({std::pow(10, power), round_rate(std::pow(10, power), unit)});
  }
  return scale;
}

Scale size_scale(double least, double most) {
  Scale scale{least / 1.2, most * 1.2, true};
  const auto first = static_cast<int>(std::ceil(std::log2(scale.low)));
  const int last = std::min(static_cast<int>(std::log2(scale.high)), 62);
  for (int power = first; power <= last; power += 1 + (last - first) / 5) {
    scale.ticks.push_back({std::exp2(power), format_size(static_cast<Bytes>(std::exp2(power)))});
  }
  return scale;
}

Scale count_scale(const std::set<double>& counts, Spacing spacing) {
  constexpr double least_gap = 0.08;
  // Counts that are halved again and again lie evenly on a logarithmic axis.
  const bool logarithmic =
      spacing == Spacing::workers && *counts.begin() >= 1 && *counts.rbegin() > 8;
  Scale scale{0, std::max(1.0, *counts.rbegin()) * 1.06};
  if (logarithmic) scale = {*counts.begin() / 1.2, *counts.rbegin() * 1.2, true};
  for (const double count : counts) {
    if (scale.ticks.empty() || scale.at(count) - scale.at(scale.ticks.back().value) > least_gap) {
      scale.ticks.push_back({count, fmt::format("{}", count)});
    }
  }
  return scale;
}

Scale time_scale(double first, double last) {
  constexpr double hour = 3600;
  const double span = last - first;
  const double room = std::max(span * 0.04, 1.0);
  Scale scale{first - room, last + room};
  for (const double time : {first, (first + last) / 2, last}) {
    const std::string stamp = format_timestamp(static_cast<std::time_t>(time));
    std::string label = stamp.substr(0, 10);
    if (span < 72 * hour) label = stamp.substr(5, 5) + " " + stamp.substr(11, 5);
    if (span < hour) label = stamp.substr(11, 8);
    if (scale.ticks.empty() || scale.ticks.back().label != label)
      scale.ticks.push_back({time, label});
  }
  return scale;
}

}  // namespace

double Scale::at(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

Scale scale_of(const ChartAxis& axis, std::span<const Curve> curves, double Mark::* coordinate) {
  const auto sane = [](double value) { return std::clamp(value, 0.0, 1e30); };
  const Range range = axis.range.value_or(range_of(curves, coordinate));
  switch (axis.spacing) {
    case Spacing::linear:
      return linear_scale(std::max(range.high * 1.02, 1e-30), axis.unit);
    case Spacing::sizes:
      return size_scale(sane(range.low), sane(range.high));
    case Spacing::duration:
      return duration_scale(std::max(sane(range.high), 1e-3));
    case Spacing::decades:
      return decade_scale(range.low, range.high, axis.unit);
    case Spacing::exact:
      return exact_scale(range, axis.unit);
    case Spacing::dates:
      return time_scale(range.low, range.high);
    case Spacing::none:
      return {};
    case Spacing::counts:
    case Spacing::workers:
      break;
  }
  std::set<double> counts;
  for (const Curve& curve : curves) {
    for (const Mark& mark : curve.marks) counts.insert(sane(mark.*coordinate));
  }
  return count_scale(counts, axis.spacing);
}

}  // namespace cubeprobe::views
