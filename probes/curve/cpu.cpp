#include "probes/curve/cpu.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "lib/machine/placement.hpp"
#include "lib/report/roofline.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cache_levels.hpp"
#include "probes/support/cpu/cpu_context.hpp"
#include "probes/support/cpu/stream_fixture.hpp"
#include "probes/support/result_ids.hpp"

namespace cubeprobe::probes::curve {
namespace {

// Version 1 ran on memory's fastest workers.
constexpr unsigned level_version = 2;
// The value of version 1 was not the mean of its chart's points.
constexpr unsigned cold_curve_version = 2;

// An access's arrays in the arena, and the workers that stream them.
struct Setting {
  Access access;
  Request request;
  Layout layout;
  std::vector<Cpu> cpus;

  [[nodiscard]] Setting on_first(std::size_t workers) const {
    Setting narrowed = *this;
    narrowed.cpus.resize(workers);
    return narrowed;
  }
  [[nodiscard]] std::vector<CacheLevel> levels() const {
    std::vector<CacheLevel> found = cache_levels(cpus);
    // Ignore the measured cache size, so that identical machines choose the same working set.
    const CacheEstimate plausible(cpus, std::nullopt);
    if (!found.empty()) found.back().overstated = plausible.reported() > 2 * plausible.total();
    return found;
  }
  [[nodiscard]] Bytes parts() const { return access.arrays() * cpus.size(); }
  [[nodiscard]] Bytes largest() const { return largest_part(layout, cpus) * parts(); }
  // Each worker's part of each array, or 0 if it would be less than a line. A round length keeps
  // most of the work out of a loop's slow tail.
  [[nodiscard]] Bytes part_of(Bytes working_set) const {
    if (working_set >= largest()) return largest() / parts();
    return round_down(leading_bits(working_set / parts(), 3), line_floats * sizeof(float));
  }
  // Like `part_of`, but rounded in finer steps of 6% or less.
  [[nodiscard]] Bytes fine_part_of(Bytes working_set) const {
    const Bytes part = working_set / parts();
    return round_down(
        part, std::clamp<Bytes>(std::bit_floor(part) / 16, line_floats * sizeof(float), 32 * kib));
  }
  [[nodiscard]] Route route(Route::Walk walk, Bytes part) const {
    return {first_workers(cpus.size()), walk, part};
  }
  [[nodiscard]] std::string name_of(const CacheLevel& level) const {
    return fmt::format("{}-l{}", access.name, level.level);
  }
};

Case level_case(const Setting& setting, const CacheLevel& level) {
  // With coarse rounding, much of a crowded level's working set would fit in the previous level.
  const Bytes part = level.crowded()
                         ? setting.fine_part_of(std::min(level.working_set(), setting.largest()))
                         : setting.part_of(level.working_set());
  const auto open = [setting, part](CpuContext& context) {
    // Non-temporal stores would go to memory.
    std::vector<LoopVariant> loops = searched_loops(setting.access, setting.request);
    std::erase_if(loops,
                  [](const LoopVariant& loop) { return loop.stores == Stores::nontemporal; });
    const auto fixture = std::make_shared<StreamFixture>(context, setting.layout, setting.access);
    Benchmark benchmark = benchmark_of(
        loops,
        [&](const LoopVariant& loop) {
          return loop.stores == Stores::libc ? describe(setting.access, loop) : describe_loop(loop);
        },
        [fixture, route = setting.route(Route::Walk::hot, part)](
            std::size_t, const LoopVariant& loop) { return fixture->candidate(route, loop); });
    if (!setting.request.forces_anything()) benchmark.plain_variant = plain_variant_among(loops);
    return benchmark;
  };
  Case what{.result = {setting.name_of(level),
                       describe_level(setting.access.name, fmt::format("L{}", level.level)),
                       part * setting.parts(), level.core_bound, level_version},
            .unit = "B/s",
            .layout = setting.layout,
            .workers = FirstWorkers{setting.cpus.size()},
            .method = Search{.open = on_cpu(open), .pace = Pace::brisk},
            .effort = 0.45,
            .warnings = level.warnings()};
  if (level.working_set() > setting.largest())
    what.skip("the arrays are too small to fill it", Cause::withheld);
  return what;
}

// A loop that wins in one level may be slow in the next: one whose prefetches bypass the outer
// caches loses in L3. The ranges overlap, as crossovers vary by CPU and guests misreport caches.
std::vector<LoopOption> loop_options_for(const Setting& setting, const Earlier& earlier) {
  const auto loop = [&](const std::string& name) {
    return loop_named(setting.access, setting.request, name);
  };
  const std::vector<CacheLevel> levels = setting.levels();
  const Bytes all_caches = setting.layout.caches.total();
  const Bytes in_last_level = levels.empty() ? 0 : levels.back().working_set();
  std::vector<LoopOption> loop_options{
      {fastest_loop(setting.access, setting.request, earlier), in_last_level},
      {{isas_to_search(setting.request).front()}, 0, 3 * all_caches}};
  if (const Point* const ordinary =
          earlier.find(bandwidth_id(setting.access.name))->ordinary_stores()) {
    loop_options.back().up_to = in_last_level;
    loop_options.push_back({loop(ordinary->variant), in_last_level, 3 * all_caches});
  }
  for (const CacheLevel& level : levels) {
    if (const Figures* const figures = earlier.find({"cpu", "curve", setting.name_of(level)})) {
      loop_options.push_back({loop(figures->fastest.variant), level.below / 2,
                              &level == &levels.back() ? 3 * all_caches : 2 * level.reach()});
    }
  }
  return loop_options;
}

struct Trial {
  Bytes part = 0;
  LoopVariant loop;
};

// The best trial of each size, by ascending size.
std::vector<std::size_t> best_trials(std::span<const Trial> trials, std::span<const double> rates) {
  std::map<Bytes, std::size_t> best;
  for (std::size_t at = 0; at < trials.size(); ++at) {
    std::size_t& leader = best.try_emplace(trials[at].part, at).first->second;
    if (rates[at] > rates[leader]) leader = at;
  }
  std::vector<std::size_t> found;
  for (const auto& [part, at] : best) found.push_back(at);
  return found;
}

// A working set fits wherever a larger one does, so a dip says only that the loops tried there, or
// the few samples, did badly. From the curve's top on, each size takes the best trial of any larger
// one.
std::vector<std::size_t> best_from_here_on(std::vector<std::size_t> trials,
                                           std::span<const double> rates) {
  const auto rate_of = [&](std::size_t trial) { return rates[trial]; };
  const auto top = std::ranges::max_element(trials, {}, rate_of);
  for (auto later = trials.end() - 1; later != top; --later)
    *(later - 1) = std::ranges::max(*(later - 1), *later, {}, rate_of);
  return trials;
}

Series series_of(const Setting& setting, std::string name, std::span<const Trial> trials,
                 std::span<const double> rates) {
  Series series{std::move(name), {"working set", "B"}, {"bandwidth", "B/s"}};
  for (const std::size_t at : best_trials(trials, rates)) {
    series.points.push_back({static_cast<double>(trials[at].part * setting.parts()), rates[at]});
  }
  return series;
}

std::vector<FixedPoint> points_for(StreamFixture& fixture, const Setting& setting, Route::Walk walk,
                                   std::span<const Trial> trials) {
  std::vector<FixedPoint> points;
  for (const auto& [part, loop] : trials) {
    points.push_back({setting.cpus.size(), fixture.candidate(setting.route(walk, part), loop)});
  }
  return points;
}

// The points of a hot curve: fixed ones, which make its value, and then more where it bends.
class HotCurve {
 public:
  HotCurve(CpuContext& context, Setting setting, std::vector<LoopOption> loop_options)
      : setting_(std::move(setting)),
        loop_options_(std::move(loop_options)),
        fixture_(std::make_shared<StreamFixture>(context, setting_.layout, setting_.access)) {}

  std::vector<FixedPoint> fixed_points() {
    std::vector<Bytes> sizes = working_sets(setting_.largest());
    for (const CacheLevel& level : setting_.levels()) {
      sizes.insert(sizes.end(), {level.capacity, level.reach()});
    }
    std::set<Bytes> parts;
    for (const Bytes size : sizes) parts.insert(setting_.part_of(size));
    parts.erase(0);
    std::vector<FixedPoint> points = add(parts);
    fixed_trials_ = trials_.size();
    return points;
  }

  // A rate can fall tenfold between two fixed points, and `ceiling` interpolates between points.
  std::vector<FixedPoint> points_at_a_bend(std::span<const double> rates) {
    constexpr std::size_t most_added_sizes = 24;
    if (added_sizes_++ == most_added_sizes) return {};
    for (const Bytes size : doubtful_sizes(series_of(setting_, "hot", trials_, rates))) {
      const Bytes part = setting_.fine_part_of(size);
      if (std::ranges::count(trials_, part, &Trial::part) == 0) return add({part});
    }
    return {};
  }

  [[nodiscard]] Reading read(std::span<const double> rates) const {
    const std::span fixed = std::span(trials_).first(fixed_trials_);
    Reading reading{{}, first_workers(setting_.cpus.size()), "each level's"};
    Series& series = reading.charts.series.emplace(series_of(setting_, "hot", trials_, rates));
    const std::vector<std::size_t> own = best_trials(trials_, rates);
    const std::vector<std::size_t> shown = best_from_here_on(own, rates);
    for (std::size_t at = 0; at < own.size(); ++at) {
      series.points[at].y = rates[shown[at]];
      if (std::ranges::count(fixed, trials_[own[at]].part, &Trial::part) > 0)
        reading.points.push_back(shown[at]);
    }
    // Only reads show cache sizes: write buffers and streaming modes also bend a curve of stores.
    if (setting_.access.name == "read") {
      reading.charts.cache_sizes =
          found_cache_sizes(series_of(setting_, "hot", fixed, rates), setting_.levels());
      reading.warnings = cache_size_warnings(reading.charts.cache_sizes);
    }
    return reading;
  }

 private:
  std::vector<FixedPoint> add(const std::set<Bytes>& parts) {
    const std::size_t before = trials_.size();
    for (const Bytes part : parts) {
      for (const LoopVariant& loop :
           hot_loops(loop_options_, part * setting_.parts(), part, setting_.access.stores())) {
        trials_.push_back({part, loop});
      }
    }
    return points_for(*fixture_, setting_, Route::Walk::hot, std::span(trials_).subspan(before));
  }

  Setting setting_;
  std::vector<LoopOption> loop_options_;
  std::shared_ptr<StreamFixture> fixture_;
  std::vector<Trial> trials_;  // One for each point.
  std::size_t fixed_trials_ = 0;
  std::size_t added_sizes_ = 0;
};

// A cold curve has few points: it has no knees, and each point must first flush the caches. The
// remainder after whole windows is unused, so windows stay small to keep the rest out of cache.
std::vector<Trial> cold_trials(const Setting& setting, const Earlier& earlier) {
  const LoopVariant loop = fastest_loop(setting.access, setting.request, earlier);
  std::vector<Trial> trials;
  for (const Bytes size : working_sets(setting.largest())) {
    const Bytes part = setting.part_of(size);
    const bool wanted =
        size == setting.largest() || (std::has_single_bit(size) && size <= setting.largest() / 8);
    if (wanted && part > 0 && std::ranges::count(trials, part, &Trial::part) == 0) {
      trials.push_back({part, loop});
    }
  }
  return trials;
}

PointSet open_cold(CpuContext& context, const Setting& setting, const std::vector<Trial>& trials) {
  const auto fixture = std::make_shared<StreamFixture>(context, setting.layout, setting.access);
  const auto read = [=](std::span<const double> rates) {
    return std::vector<Reading>{{best_trials(trials, rates),
                                 first_workers(setting.cpus.size()),
                                 describe(setting.access, trials.front().loop).name,
                                 {.series = series_of(setting, "cold", trials, rates)}}};
  };
  return {.points = points_for(*fixture, setting, Route::Walk::cold, trials),
          .read = read,
          .is_bound = true};
}

PointSet open_hot(CpuContext& context, const Setting& setting,
                  const std::vector<LoopOption>& loop_options) {
  const auto curve = std::make_shared<HotCurve>(context, setting, loop_options);
  return {
      .points = curve->fixed_points(),
      .read = [curve](std::span<const double> rates) { return std::vector{curve->read(rates)}; },
      .is_bound = true,
      .refine = [curve](std::span<const double> rates) { return curve->points_at_a_bend(rates); }};
}

Case hot_case(const Setting& setting, const Scope& scope) {
  // The cache sizes come from the curve of reads, which must be the smoothest.
  const double effort = setting.access.name == "read" ? 1.5 : 1.1;
  const auto open = [setting](CpuContext& context, const Earlier& earlier) {
    return open_hot(context, setting, loop_options_for(setting, earlier));
  };
  const std::string& name = setting.access.name;
  return {.result = {.name = name + "-hot",
                     .description = {.kind = ResultKind::cache, .chart = name},
                     .version = hot_curve_version},
          .unit = "B/s",
          .layout = setting.layout,
          .workers = FirstWorkers{setting.cpus.size()},
          .depends_on = BuildsOn{name},
          .method = FixedPoints{on_cpu(open)},
          .effort = effort * effort_of_flushing(scope, setting.cpus.size(), 16 * mib)};
}

// The cold curve runs on the workers that were fastest in memory.
Case cold_case(const Setting& all, const Scope& scope) {
  const std::string& name = all.access.name;
  const auto open = [all, name](CpuContext& context, const Earlier& earlier) {
    const Setting setting = all.on_first(earlier.find(bandwidth_id(name))->fastest.workers);
    return open_cold(context, setting, cold_trials(setting, earlier));
  };
  Case what{.result = {.name = name + "-cold",
                       .description = {.kind = ResultKind::memory, .chart = name},
                       .version = cold_curve_version},
            .unit = "B/s",
            .layout = all.layout,
            .depends_on = BuildsOn{name},
            .method = FixedPoints{on_cpu(open)},
            .effort = 0.45 * effort_of_flushing(scope, halvings(scope.workers).back())};
  if (!all.layout.exceeds_cache()) {
    what.skip("the arrays are too small to keep its windows out of the caches", Cause::withheld);
  }
  return what;
}

}  // namespace

std::vector<LoopVariant> hot_loops(std::span<const LoopOption> loop_options, Bytes working_set,
                                   Bytes part, bool stores) {
  std::vector<LoopVariant> loops;
  std::set<std::string> names;
  for (auto [loop, above, up_to] : loop_options) {
    // Unless streams lie whole pages apart, one's loads can alias another's stores, since the CPU
    // compares only the low 12 address bits at first. That halves the rate.
    if (stores && part % (4 * kib * loop.streams) != 0) loop.streams = 1;
    const bool in_range = working_set > above && working_set <= up_to;
    if (in_range && names.insert(describe_loop(loop).name).second) loops.push_back(loop);
  }
  return loops;
}

std::vector<Case> cpu_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const std::string& name : scope.request.accesses) {
    const Access& access = access_named(name);
    const Setting all{access,
                      scope.request,
                      scope.layout(access.arrays()),
                      {scope.cpus().begin(), scope.cpus().end()}};
    // Use every core, since each has its own caches, even if fewer workers saturate memory.
    const Setting on_cores = all.on_first(scope.cores());
    for (const CacheLevel& level : on_cores.levels()) cases.push_back(level_case(on_cores, level));
    cases.push_back(hot_case(on_cores, scope));
    cases.push_back(cold_case(all, scope));
  }
  return cases;
}

}  // namespace cubeprobe::probes::curve
