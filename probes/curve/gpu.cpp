// Bandwidth against the working set. Each launch goes round its working set until it has moved as
// much as a pass through memory, so launching costs a small set no more than a large one.
#include <algorithm>

#include "probes/support/access.hpp"
#include "probes/support/cache_levels.hpp"
#include "probes/support/gpu/gpu_context.hpp"
#include "probes/support/gpu/stream_fixture.hpp"

namespace cubeprobe::probes::curve {
namespace {

// A cube for each chunk, which the device starts in order. Cubes that stride would run in waves,
// and each wave would do all its laps over a part of the set that a cache can hold. Large chunks
// keep the starting of cubes from being the limit.
GpuVariant curve_variant(const GpuFacts& gpu) {
  return {load_widths(gpu).front(), 8, 0};
}

std::vector<Laps> laps_for_sizes(const GpuFacts& gpu, const Layout& layout) {
  // In a smaller working set, the multiprocessors would mostly contend for the same lines.
  constexpr Bytes least_working_set = mib;
  const std::uint64_t all = layout.shares.front().array_bytes / sizeof(float);
  std::vector<Laps> extents;
  for (const Bytes size : working_sets(layout.footprint())) {
    const std::uint64_t floats =
        round_down(size / layout.arrays / sizeof(float), chunk_floats(gpu, curve_variant(gpu)));
    if (size < least_working_set || size >= layout.footprint()) continue;
    if (floats > (extents.empty() ? 0 : extents.back().floats))
      extents.push_back({floats, all / floats});
  }
  extents.push_back({all});
  return extents;
}

Case gpu_curve_case(const Access& access, const GpuScope& scope) {
  const Layout layout = gpu_layout(scope.gpu, access.arrays(), scope.request.size);
  const std::vector<Laps> extents = laps_for_sizes(scope.gpu, layout);
  std::vector<Bytes> sizes;
  for (const Laps extent : extents) sizes.push_back(extent.floats * sizeof(float) * layout.arrays);
  // Use a quarter of the cache, since a large GPU's has two halves that each keep a copy.
  const auto in_cache = static_cast<std::size_t>(
      std::ranges::upper_bound(sizes, scope.gpu.cache_bytes / 4) - sizes.begin());
  const GpuVariant variant = curve_variant(scope.gpu);
  const auto read = [=](std::span<const double> rates) {
    Reading curve{.points = every_point(rates), .variant = describe_gpu_variant(variant).name};
    Series& series =
        curve.charts.series.emplace(Series{"hot", {"working set", "B"}, {"bandwidth", "B/s"}});
    for (std::size_t at = 0; at < sizes.size(); ++at)
      series.points.push_back({static_cast<double>(sizes[at]), rates[at]});
    Reading cache{.points = {in_cache - 1}, .variant = curve.variant};
    if (in_cache == 0)
      cache.no_figure = {Cause::not_applicable,
                         "the driver reports no shared cache of 4 MiB or more"};
    return std::vector{curve, cache};
  };
  const auto open = [=](GpuContext& context) {
    const auto fixture =
        std::make_shared<GpuStreamFixture>(context, access, layout.shares.front().array_bytes);
    PointSet point_set{.read = read};
    for (const Laps extent : extents)
      point_set.points.push_back({1, fixture->candidate(variant, extent)});
    return point_set;
  };
  const ResultSpec cached{access.name + "-cache", describe_level(access.name, "cache"),
                          in_cache == 0 ? 0 : sizes[in_cache - 1]};
  Case what{.result = {access.name + "-hot", {.kind = ResultKind::cache, .chart = access.name}},
            .unit = "B/s",
            .layout = layout,
            .method = FixedPoints{on_gpu(open)},
            .extras = {{cached}},
            .effort = gpu_effort(scope.gpu, layout)};
  if (access.in_place) what.skip("cubes on different laps would update one element at once");
  return what;
}

}  // namespace

std::vector<Case> gpu_cases(const GpuScope& scope) {
  std::vector<Case> cases;
  for (const std::string& name : scope.request.accesses)
    cases.push_back(gpu_curve_case(access_named(name), scope));
  return cases;
}

}  // namespace cubeprobe::probes::curve
