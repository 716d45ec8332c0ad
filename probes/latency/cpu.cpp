// The `latency` probe: the time of a load that depends on the last, against the working set.
#include <algorithm>

#include "probes/engine/probe.hpp"
#include "probes/support/cache_levels.hpp"
#include "probes/support/cpu/chase_buffer.hpp"
#include "probes/support/cpu/chase_fixture.hpp"
#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes::latency {
namespace {

// One case's chases: the curve's sizes, largest first, and then on huge pages a sequential chase.
struct Chases {
  Pages pages{};
  Share share;
  std::vector<Bytes> sizes;
  std::vector<CacheLevel> levels;
  std::size_t worker = 0;
  CacheEstimate caches;
};

Reading curve_reading(const Chases& chases, std::span<const double> times) {
  Reading reading{{0}, {chases.worker}, "random"};
  Series& series = reading.charts.series.emplace(
      Series{chases.pages == Pages::huge ? "huge pages" : "small pages",
             {"working set", "B"},
             {"latency", "s"}});
  for (std::size_t at = chases.sizes.size(); at-- > 0;) {
    series.points.push_back({static_cast<double>(chases.sizes[at]), times[at]});
  }
  return reading;
}

std::size_t point_in(std::span<const Bytes> sizes, const CacheLevel& level) {
  const auto size = std::ranges::min_element(sizes, {}, [&](Bytes each) {
    return std::max(each, level.working_set()) - std::min(each, level.working_set());
  });
  return static_cast<std::size_t>(size - sizes.begin());
}

Reading level_reading(const Chases& chases, const CacheLevel& level,
                      std::span<const double> times) {
  if (level.working_set() > chases.sizes.front()) {
    return {.no_figure = NoFigure{Cause::withheld, "the working set is too small to fill it"}};
  }
  const std::size_t point = point_in(chases.sizes, level);
  const double of_memory = chases.share.exceeds_cache() ? times[point] / times.front() : 0;
  if (const auto doubt = level.latency_doubt(of_memory)) {
    return {.no_figure = NoFigure{Cause::withheld, *doubt}};
  }
  return {{point}, {chases.worker}, "random", {}, level.warnings()};
}

std::vector<Reading> huge_page_readings(const Chases& chases, std::span<const double> times,
                                        const Residency& landed) {
  std::vector<Reading> readings{curve_reading(chases, times),
                                {{chases.sizes.size()}, {chases.worker}, "sequential"}};
  for (const CacheLevel& level : chases.levels)
    readings.push_back(level_reading(chases, level, times));

  if (chases.share.exceeds_cache() && times.front() < 2 * times.back()) {
    readings.front().warnings.emplace_back(
        "A random chase is hardly slower than a sequential one. Either the prefetchers are off, or "
        "they follow it and this is not memory's latency.");
  }
  if (const double huge_share = landed.huge_page_share.value_or(0); huge_share < 0.5) {
    readings.front().no_figure = {
        Cause::withheld,
        fmt::format("only {:.0f}% of its memory got huge pages", huge_share * 100)};
  }
  for (Reading& reading : readings) warn_of_small_pages(reading, landed);
  return readings;
}

PointSet open_chases(CpuContext& context, const Chases& chases) {
  std::vector<std::pair<Bytes, Order>> wanted;
  for (const Bytes size : chases.sizes) wanted.emplace_back(size, Order::random);
  if (chases.pages == Pages::huge) wanted.emplace_back(chases.sizes.front(), Order::sequential);
  context.release();
  const auto fixture =
      std::make_shared<ChaseFixture>(context, chases.caches, chases.share.node, chases.pages,
                                     packed_cycles(wanted), chases.worker);
  PointSet point_set;
  for (std::size_t cycle = 0; cycle < wanted.size(); ++cycle) {
    point_set.points.push_back(fixture->point(cycle, chases.worker));
  }
  const Residency landed = fixture->residency();
  point_set.pages = landed;
  point_set.read = [chases, landed](std::span<const double> times) {
    if (chases.pages == Pages::small) return std::vector{curve_reading(chases, times)};
    return huge_page_readings(chases, times, landed);
  };
  return point_set;
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  const std::size_t worker = chasing_worker(scope);
  const std::span<const Cpu> chaser = scope.cpus().subspan(worker, 1);
  const Layout layout = chase_layout(scope, worker);
  const Share& share = layout.shares.front();
  std::vector<Bytes> sizes = working_sets(share.array_bytes);
  std::ranges::reverse(sizes);

  const auto case_on = [&](Pages pages, ResultSpec result, std::vector<ExtraResult> extras) {
    const Chases chases{pages, share, sizes, cache_levels(chaser), worker, scope.caches};
    const auto open = [chases](CpuContext& context) { return open_chases(context, chases); };
    return Case{
        .result = std::move(result),
        .unit = "s",
        .layout = layout,
        .workers = ChosenWorkers{{worker}},
        .method = FixedPoints{on_cpu(open)},
        .extras = std::move(extras),
        // Most of the time goes on filling the caches for each size.
        .effort = std::clamp(static_cast<double>(share.cache_bytes) / (12 * mib), 1.5, 6.0)};
  };
  constexpr ResultKind kind = ResultKind::latency;
  std::vector<ExtraResult> extras{{{"sequential", {kind}}}};
  for (const CacheLevel& level : cache_levels(chaser)) {
    // For a shared level, version 1 of this result could be memory's latency.
    extras.push_back({{fmt::format("l{}", level.level),
                       {kind},
                       sizes[point_in(sizes, level)],
                       level.core_bound,
                       level.level < 3 ? 1U : 2U}});
  }
  const Description of_memory{
      .kind = kind, .title = "memory latency", .chart = "latency", .headline = true};
  return {case_on(Pages::huge, {"huge-pages", of_memory}, extras),
          case_on(Pages::small, {"small-pages", {.kind = kind, .chart = "latency"}}, {})};
}

}  // namespace cubeprobe::probes::latency
