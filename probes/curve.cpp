#include "probes/curve.hpp"

#include <algorithm>

#include "probes/bandwidth.hpp"
#include "probes/levels.hpp"
#include "probes/streaming/rig.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

// An access's arrays in the arena, and the workers that were fastest on them.
struct Setting {
  Access access;
  Request request;
  Layout layout;
  std::vector<Cpu> cpus;

  [[nodiscard]] Setting at(const Point& basis) const {
    Setting narrowed = *this;
    narrowed.cpus.resize(basis.cpus.size());
    return narrowed;
  }
  [[nodiscard]] Bytes parts() const { return access.arrays() * cpus.size(); }
  [[nodiscard]] Bytes largest() const { return largest_part(layout, cpus) * parts(); }
  // Each worker's part of each array, or 0 if it would be less than a line. A round length keeps
  // most of the work out of a loop's slow tail.
  [[nodiscard]] Bytes part_of(Bytes working_set) const {
    if (working_set >= largest()) return largest() / parts();
    return round_down(leading_bits(working_set / parts(), 3), line_floats * sizeof(float));
  }
  [[nodiscard]] Route route(Route::Walk walk, Bytes part) const {
    return {first_workers(cpus.size()), walk, part};
  }
  [[nodiscard]] std::string name_of(const CacheLevel& level) const {
    return fmt::format("{}-l{}", access.name, level.level);
  }
};

void fill_in_level(Case& what, const Setting& setting, unsigned number) {
  const std::vector<CacheLevel> levels = cache_levels(setting.cpus);
  const auto level = std::ranges::find(levels, number, &CacheLevel::level);
  if (level == levels.end() || level->working_set() > setting.largest()) {
    what.skip_reason = level == levels.end() ? "the workers have no such cache"
                                             : "the arrays are too small to fill it";
    return;
  }
  const Bytes part = setting.part_of(level->working_set());
  what.workers = setting.cpus.size();
  what.working_set = part * setting.parts();
  what.warnings = level->warnings();
  what.open = [setting, part](Workbench& bench) {
    // Non-temporal stores would go to memory.
    std::vector<LoopVariant> loops = searched_loops(setting.access, setting.request);
    std::erase_if(loops,
                  [](const LoopVariant& loop) { return loop.stores == Stores::nontemporal; });
    const auto rig = std::make_shared<Rig>(bench.arena(), setting.layout, setting.access);
    Subject subject;
    for (const LoopVariant& loop : loops) {
      subject.variants.push_back(describe(setting.access, loop));
      // There is no other kind to set them beside.
      subject.variants.back().ordinary_stores = false;
    }
    subject.candidate = [rig, loops, route = setting.route(Route::Walk::hot, part)](Choice choice) {
      return rig->candidate(route, loops.at(choice.variant));
    };
    return subject;
  };
}

// That of the nearest level that holds the working set and has a result, or else memory's.
std::string variant_for(Bytes working_set, const Setting& setting, const Earlier& earlier) {
  for (const CacheLevel& level : cache_levels(setting.cpus)) {
    const auto result =
        std::ranges::find(earlier.results, "cpu/curve/" + setting.name_of(level), &Result::id);
    if (working_set > level.reach() || result == earlier.results.end()) continue;
    if (const auto& figures = result->figures) return figures->fastest.variant;
  }
  return earlier.basis.variant;
}

struct Trial {
  Bytes part = 0;
  LoopVariant loop;
};

// Each point is the best trial of its size.
Reading read_curve(const Setting& setting, std::span<const Trial> trials, bool hot,
                   std::span<const double> rates) {
  Reading reading{{},
                  first_workers(setting.cpus.size()),
                  hot ? "each level's" : describe(setting.access, trials.front().loop).name};
  for (std::size_t at = 0; at < trials.size(); ++at) {
    if (at == 0 || trials[at].part != trials[at - 1].part) reading.stations.push_back(at);
    if (rates[at] > rates[reading.stations.back()]) reading.stations.back() = at;
  }
  Series& series = reading.charts.series.emplace(
      Series{hot ? "hot" : "cold", {"working set", "B"}, {"bandwidth", "B/s"}});
  for (const std::size_t at : reading.stations) {
    series.points.push_back({static_cast<double>(trials[at].part * setting.parts()), rates[at]});
  }
  return reading;
}

// Another guest on the core's other thread takes part of its caches, and moves the medians' knees.
void add_cache_sizes(const Setting& setting, Reading& reading, std::span<const double> rates) {
  Series curve = reading.charts.series.value_or(Series{});
  for (std::size_t at = 0; at < curve.points.size(); ++at)
    curve.points[at].y = rates[reading.stations[at]];
  reading.charts.cache_sizes = found_cache_sizes(curve, cache_levels(setting.cpus));
  reading.warnings = cache_size_warnings(reading.charts.cache_sizes);
}

void fill_in_curve(Case& what, const Setting& setting, const Earlier& earlier) {
  const bool hot = what.hot;
  const auto loop_for = [&](Bytes part) {
    return loop_named(
        setting.access, setting.request,
        hot ? variant_for(part * setting.parts(), setting, earlier) : earlier.basis.variant);
  };
  std::vector<Trial> trials;
  for (const Bytes size : working_sets(setting.largest())) {
    const Bytes part = setting.part_of(size);
    if (part == 0 || std::ranges::count(trials, part, &Trial::part) > 0) continue;
    // A cold curve has no knees, and each of its points must first flush the caches. What is left
    // over from whole windows is never visited, and must not leave the rest within their reach.
    if (!hot && size < setting.largest() &&
        (!std::has_single_bit(size) || size > setting.largest() / 8))
      continue;
    for (const LoopVariant& loop :
         hot ? hot_loops(part, setting.access.stores(), loop_for) : std::vector{loop_for(part)}) {
      trials.push_back({part, loop});
    }
  }
  what.survey = [setting, trials, hot](Workbench& bench) {
    const auto rig = std::make_shared<Rig>(bench.arena(), setting.layout, setting.access);
    Survey survey;
    for (const auto& [part, loop] : trials) {
      const Route route = setting.route(hot ? Route::Walk::hot : Route::Walk::cold, part);
      survey.stations.push_back({setting.cpus.size(), rig->candidate(route, loop)});
    }
    survey.read = [=](std::span<const double> rates) {
      return std::vector{read_curve(setting, trials, hot, rates)};
    };
    // Stores have knees of their own, where write buffers and streaming modes come in.
    if (hot && setting.access.name == "read")
      survey.annotate = std::bind_front(add_cache_sizes, setting);
    return survey;
  };
}

void add_cases(std::vector<Case>& cases, const Setting& setting) {
  const auto add = [&](std::string name, double effort) -> Case& {
    return cases.emplace_back(Case{.name = std::move(name),
                                   .unit = "B/s",
                                   .layout = setting.layout,
                                   .builds_on = setting.access.name,
                                   .effort = effort});
  };
  for (const CacheLevel& level : cache_levels(setting.cpus)) {
    Case& what = add(setting.name_of(level), 0.45);
    what.working_set = setting.part_of(level.working_set()) * setting.parts();
    what.complete = [setting, number = level.level](Case& filled, const Earlier& earlier) {
      fill_in_level(filled, setting.at(earlier.basis), number);
    };
  }
  for (const bool hot : {true, false}) {
    // The cache sizes come from the curve of reads, which must be the smoothest.
    const double hot_effort = setting.access.name == "read" ? 1.5 : 0.7;
    Case& what = add(setting.access.name + (hot ? "-hot" : "-cold"), hot ? hot_effort : 0.6);
    what.hot = hot;
    what.has_variants = false;
    what.complete = [setting](Case& filled, const Earlier& earlier) {
      fill_in_curve(filled, setting.at(earlier.basis), earlier);
    };
    if (!hot && !setting.layout.exceeds_cache()) {
      what.skip_reason = "the arrays are too small to keep its windows out of the caches";
    }
  }
}

}  // namespace

std::vector<LoopVariant> hot_loops(Bytes part, bool stores,
                                   const std::function<LoopVariant(Bytes part)>& of_level) {
  std::vector loops{of_level(part)};
  // Only a trial shows where non-temporal stores take over, since a guest has less of the last
  // level than it reports.
  for (const LoopVariant& near : {of_level(part / 2), of_level(part * 3)}) {
    if ((near.stores == Stores::nontemporal) != (loops.front().stores == Stores::nontemporal)) {
      loops.push_back(near);
    }
  }
  // Unless streams lie whole pages apart, one's loads can be taken for another's stores, since only
  // the low 12 bits of their addresses are compared at first. That halves the rate.
  for (LoopVariant& loop : loops) {
    if (stores && part % (4 * kib * loop.streams) != 0) loop.streams = 1;
  }
  return loops;
}

std::vector<Case> curve_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const std::string& name : scope.request.accesses) {
    const Access& access = access_named(name);
    add_cases(cases,
              {access,
               scope.request,
               plan_layout(scope.machine, scope.workers, access.arrays(), scope.request.size),
               {scope.cpus().begin(), scope.cpus().end()}});
  }
  return cases;
}

}  // namespace cubeprobe
