// The findings that a rate fell during a soak, and stayed down or came back.
#include "lib/analysis/health/evidence.hpp"
#include "lib/analysis/health/findings.hpp"
#include "lib/base/stats/summary.hpp"
#include "lib/base/text.hpp"
#include "lib/report/wording.hpp"

namespace cubeprobe::health {
namespace {

// A healthy CPU may exceed its sustained power for this long.
constexpr double boost_seconds = 60;

struct Levels {
  double best = 0;   // The best that was held at the start, or later for a fifth of the time.
  double worst = 0;  // The worst that was held for a fifth of the time.
  double last = 0;   // The better of the last two tenths.
};

// The median of the points in the time after `begin`, or of the next three if they are fewer.
double median_after(std::span<const Series::Point> points, double begin, double length) {
  std::vector<double> values;
  for (const auto& [time, value, peak] : points) {
    if (time > begin && (time <= begin + length || values.size() < 3)) values.push_back(value);
  }
  return values.empty() ? points.back().y : stats::quantile(values, 0.5);
}

// Nothing if the series is too short to tell a decline from noise.
std::optional<Levels> levels_of(std::span<const Series::Point> points) {
  constexpr int windows = 10;
  constexpr double shortest_seconds = 10;
  constexpr std::size_t fewest_points = 25;
  const double end = points.back().x;
  if (end < shortest_seconds || points.size() < fewest_points) return std::nullopt;
  const double begin = std::max(points.front().x, std::min(boost_seconds, end / 4));
  const double window = (end - begin) / windows;
  // Poor cooling shows within minutes, however long the soak goes on after that.
  const double opening = median_after(points, begin, std::min(boost_seconds, 2 * window));
  Levels levels{opening, opening};
  for (int at = 1; at < windows; ++at) {
    const double earlier = median_after(points, begin + (at - 1) * window, window);
    const double later = median_after(points, begin + at * window, window);
    levels.best = std::max(levels.best, std::min(earlier, later));
    levels.last = std::max(earlier, later);
    levels.worst = std::min(levels.worst, levels.last);
  }
  return levels;
}

// A guest shares its CPUs and memory with other guests. A healthy GPU loses some clock as it warms.
double least_share_kept(const DeviceReport* device, const DeviceReport& cpu) {
  if (device != nullptr && device->gpu && !device->gpu->is_cpu) return 0.85;
  return is_guest(cpu) ? 0.65 : 0.9;
}

struct Fall {
  double share = 1;  // The least that any rate kept.
  std::vector<std::string> evidence;
  bool may_be_innocent = true;  // Other work, a quota or an early boost could explain every one.

  void add(const Result& result, double from, double to, bool innocent) {
    share = std::min(share, to / from);
    may_be_innocent = may_be_innocent && innocent;
    evidence.push_back(fmt::format("{} fell from {} to {}", full_title(result),
                                   format_rate(from, result.unit), format_rate(to, result.unit)));
  }
  [[nodiscard]] Finding as(const char* id, Severity severity, const char* message) const {
    return {id,
            severity,
            message,
            fmt::format("Measured: {}.", joined(evidence)),
            fmt::format("Up to {} of the speed of long jobs.", format_percent(1 - share)),
            may_be_innocent ? "Soak it again for five minutes or more, with nothing else running."
                            : "Check the cooling, the power supplies and any power cap."};
  }
};

}  // namespace

void check_decline(Findings& findings, const Report& report, const DeviceReport& cpu) {
  constexpr double after_a_boost = 0.7;
  const Trust trust(report);
  Fall lasting;
  Fall passing;
  for (const Result& result : report.results) {
    const Figures* const figures = result.figures();
    if (figures == nullptr || !figures->charts.series ||
        result.description.kind == ResultKind::sensor)
      continue;
    const Series& series = *figures->charts.series;
    const auto levels = series.is_over_time() ? levels_of(series.points) : std::nullopt;
    if (!levels) continue;
    const auto [best, worst, last] = *levels;
    const double bar = least_share_kept(find_device(report, result.id.device), cpu);
    const bool disturbed = !trust.doubts_of(result).empty();
    const bool may_be_boost =
        series.points.back().x < 4 * boost_seconds && last > after_a_boost * best;
    if (last < bar * best) {
      lasting.add(result, best, last, disturbed || may_be_boost);
    } else if (worst < bar * best && !disturbed) {
      passing.add(result, best, worst, false);
    }
  }
  if (!lasting.evidence.empty()) {
    findings.push_back(
        lasting.may_be_innocent
            ? lasting.as(
                  "sustained-decline", Severity::warning,
                  "The machine slowed down, but other work or the end of a boost may be why.")
            : lasting.as("sustained-decline", Severity::fault,
                         "The machine slowed down under load, and did not recover."));
  } else if (!passing.evidence.empty()) {
    findings.push_back(passing.as("temporary-decline", Severity::warning,
                                  "The machine was slow for a long part of the soak."));
  }
}

}  // namespace cubeprobe::health
