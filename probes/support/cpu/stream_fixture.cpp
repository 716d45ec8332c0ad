#include "probes/support/cpu/stream_fixture.hpp"

#include <algorithm>
#include <utility>

#include "lib/base/stats/summary.hpp"
#include "lib/machine/placement.hpp"
#include "lib/runtime/pool/pool.hpp"
#include "probes/engine/even_counts.hpp"
#include "probes/support/cpu/stopwatch.hpp"
#include "probes/support/result_ids.hpp"

namespace cubeprobe::probes {
namespace {

constexpr Bytes largest_moved_part = 2 * mib;
// Intel's cores stay at a lower frequency for a while after 512-bit instructions. On Ice Lake, that
// made an AVX2 copy in L2 5% slower. Waiting for longer than this gained no more.
constexpr Seconds clock_recovery = std::chrono::milliseconds(1);

// The slowest class's rate per worker, over the mean. Classes average out interrupted workers.
double evenness_of(std::span<const Tally> tallies, std::span<const std::size_t> classes) {
  if (classes.empty()) return 1;
  std::vector<std::vector<Tally>> by_class(std::ranges::max(classes) + 1);
  for (std::size_t at = 0; at < tallies.size(); ++at) by_class[classes[at]].push_back(tallies[at]);
  const auto rate_of_each = [](std::span<const Tally> some) {
    return rate(sample_of(some, 1)) / static_cast<double>(some.size());
  };
  return rate_of_each(*std::ranges::min_element(by_class, {}, rate_of_each)) /
         rate_of_each(tallies);
}

// An earlier result's configurations, leaving out any whose variant is not among these.
std::vector<Choice> choices_of(const Figures& figures, std::span<const Variant> variants) {
  std::vector<Point> points(figures.shapes().begin(), figures.shapes().end());
  if (const Point* const ordinary = figures.ordinary_stores()) points.push_back(*ordinary);
  std::vector<Choice> choices;
  for (const Point& point : points) {
    const auto variant = std::ranges::find(variants, point.variant, &Variant::name);
    if (variant != variants.end())
      choices.push_back({point.workers, static_cast<std::size_t>(variant - variants.begin())});
  }
  return choices;
}

}  // namespace

Bytes largest_part(const Layout& layout, std::span<const Cpu> cpus) {
  Bytes least = layout.footprint();
  for (const Share& share : layout.shares) {
    const auto workers = static_cast<Bytes>(std::ranges::count(cpus, share.node, &Cpu::node));
    if (workers > 0) least = std::min(least, share.array_bytes / workers);
  }
  return round_down(least, line_floats * sizeof(float));
}

StreamFixture::StreamFixture(CpuContext& context, const Layout& layout, Access access)
    : cpus_(context.cpus()),
      access_(std::move(access)),
      exceeds_cache_(layout.exceeds_cache()),
      caches_(layout.caches),
      arrays_(source_arrays(layout, access_.sources)),
      segment_plan_(cpus_, layout.shares),
      streamer_(context.streamer(layout, access_)) {}

std::vector<Segment> StreamFixture::segments_of(const Route& route) const {
  std::vector<Segment> segments = segment_plan_.shared(arrays_, route.worker_set);
  // With a shared cursor, arrays that fit in cache would measure lines moving between cores.
  if (!exceeds_cache_ || route.walk != Route::Walk::whole)
    segments = segment_plan_.divided(segments);
  if (route.walk == Route::Walk::whole) return segments;
  for (Segment& segment : segments) {
    segment.window = std::min(route.part_bytes / sizeof(float), segment.length);
    const bool hot = route.walk == Route::Walk::hot;
    // L2 is indexed by physical address, so on a guest's scattered pages a small part may map to
    // only half of the sets: keep moving it. A large part averages out, and is slow to rewarm.
    if (hot && route.part_bytes <= largest_moved_part) {
      segment.begin += warm_ups_ % (segment.length / segment.window) * segment.window;
    }
    segment.length = hot ? segment.window : round_down(segment.length, segment.window);
  }
  return segments;
}

Candidate StreamFixture::candidate(const Route& route, const LoopVariant& variant) {
  const std::vector<Cpu> workers = cpus_of(cpus_, route.worker_set);
  const auto setup = std::make_shared<Setup>(
      Setup{variant, route, segments_of(route), caches_.within_reach_of(workers)});
  if (is_plain(variant) && route.walk == Route::Walk::whole) {
    setup->speed_classes = speed_classes(workers);
  }

  const auto run = [fixture = shared_from_this(), setup](Seconds about) {
    if (std::exchange(fixture->last_sampled_, setup) != setup) fixture->warm_up(*setup);
    return fixture->sample(*setup, about);
  };
  return {run, [fixture = shared_from_this(), setup] { fixture->verify(*setup); }};
}

Sample StreamFixture::sample(Setup& setup, Seconds about) {
  const std::vector<Tally> tallies =
      streamer_->stream(setup.loop, setup.segments, about, setup.reach);
  setup.reach = tallies.front().elements;
  Sample sample = sample_of(tallies, static_cast<double>(sizeof(float) * access_.transfers()));
  sample.evenness = evenness_of(tallies, setup.speed_classes);
  return sample;
}

std::vector<Segment> StreamFixture::through_caches(const Setup& setup, unsigned arrays_cached) {
  // Caches don't evict in strict order: after one pass, ordinary stores still run 10% too fast.
  // Caches also learn to keep part of a slightly oversized working set, so a hot walk needs more.
  const Bytes passes = setup.route.walk == Route::Walk::hot ? cache_multiple : 2;
  std::vector<Segment> segments = setup.segments;
  const std::uint64_t each =
      passes * setup.cache_bytes / sizeof(float) / arrays_cached / segments.size();
  for (Segment& segment : segments) {
    segment.quota = std::min(round_up(each + 1, line_floats), passes * segment.length);
  }
  return segments;
}

void StreamFixture::warm_up(Setup& setup) {
  const Stores stores = setup.loop.stores;
  const bool dirties = access_.stores() && stores != Stores::nontemporal;
  const auto& [worker_set, walk, part_bytes] = setup.route;
  const bool hot = walk == Route::Walk::hot;
  const bool usual =
      exceeds_cache_ && walk == Route::Walk::whole && worker_set.back() < worker_set.size();
  const bool used_once = hot && setup.loop.prefetch == Prefetch::once;
  const CacheState cache_state = dirties || !usual
                                     ? CacheState{stores, worker_set, walk, part_bytes, used_once}
                                     : CacheState{Stores::nontemporal};
  // Warm up, or a candidate would pay to write back the last one's dirty lines and not its own.
  const bool changed = std::exchange(cache_state_, cache_state) != cache_state;
  if (changed) ++warm_ups_;
  if (hot) setup.segments = segments_of(setup.route);
  if (changed) {
    if (access_.sources == 0 && !dirties) {
      // Non-temporal stores evict nothing, so it takes loads to drive the old lines out.
      streamer_->load(through_caches(setup, 1));
    } else {
      const unsigned cached = stores == Stores::ordinary ? access_.arrays() : access_.sources;
      streamer_->stream(setup.loop, through_caches(setup, std::max(1U, cached)), no_deadline,
                        setup.reach);
    }
  }
  // Run until the workers that only the previous candidate used have fallen asleep. A cache's rate
  // follows the core's frequency, so a hot walk also waits for that to recover from AVX-512.
  const bool is_wide = setup.loop.isa.name == "avx512" && stores != Stores::libc;
  const bool is_slowed = std::exchange(last_was_wide_, is_wide) && !is_wide && hot;
  streamer_->stream(setup.loop, setup.segments, is_slowed ? clock_recovery : Pool::idle_poll_time,
                    setup.reach);
}

void StreamFixture::verify(const Setup& setup) {
  std::vector<Segment> windows =
      segment_plan_.divided(segment_plan_.shared(arrays_, setup.route.worker_set));
  for (Segment& window : windows) {
    window.length = std::min(window.length, verified_floats);
    window.quota = window.length;
  }
  last_sampled_.reset();
  if (access_.stores() || setup.route.walk != Route::Walk::whole) cache_state_.reset();
  streamer_->verify(setup.loop, windows);
}

double effort_of_flushing(const Scope& scope, std::size_t workers, Bytes usual_bytes_for_each) {
  const Bytes each = scope.caches.within_reach_of(scope.cpus().first(workers)) / workers;
  return std::clamp(static_cast<double>(each) / static_cast<double>(usual_bytes_for_each), 1.0,
                    8.0);
}

Case streaming_case(const Access& access, const Scope& scope) {
  const std::vector<LoopVariant> loops = searched_loops(access, scope.request);
  const Layout layout = scope.layout(access.arrays());
  const auto open = [access, loops, layout,
                     finds_plain = !scope.request.forces_anything() && !access.reads_destination](
                        CpuContext& context, const Earlier& earlier) {
    const auto fixture = std::make_shared<StreamFixture>(context, layout, access);
    Benchmark benchmark;
    for (const LoopVariant& loop : loops) benchmark.variants.push_back(describe(access, loop));
    if (finds_plain) benchmark.plain_variant = plain_variant_among(loops);
    if (const Figures* const like = earlier.find(bandwidth_id(access.like)))
      benchmark.likely = choices_of(*like, benchmark.variants);
    benchmark.candidate = [fixture, loops](Choice choice) {
      return fixture->candidate(choice.workers, loops.at(choice.variant));
    };
    return benchmark;
  };
  return {
      .result = {access.name, describe_access(access.name, loop_legend)},
      .unit = "B/s",
      .layout = layout,
      .workers = SweptWorkers{.draws_rise = true},
      .method = Search{.open = on_cpu(open), .pace = Pace::brisk},
      .effort = access.stores() ? effort_of_flushing(scope, halvings(scope.workers).back()) : 1};
}

}  // namespace cubeprobe::probes
