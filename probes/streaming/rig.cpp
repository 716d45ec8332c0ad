#include "probes/streaming/rig.hpp"

#include <algorithm>
#include <utility>

#include "kernels/stream/pattern.hpp"
#include "lib/core/error.hpp"
#include "lib/core/text.hpp"
#include "lib/pool/pool.hpp"
#include "probes/stopwatch.hpp"
#include "probes/streaming/audit.hpp"

namespace cubeprobe {
namespace {

// For launches that end at their lanes' quotas.
constexpr Seconds no_deadline = std::chrono::hours(1);

// Per worker. It takes in more than one block of the sum, and an odd number of lines, so that
// every variant has both whole steps and a tail to do.
constexpr std::uint64_t verified_floats = 2087 * line_floats;

constexpr Bytes largest_moved_part = 2 * mib;

}  // namespace

Bytes largest_part(const Layout& layout, std::span<const Cpu> cpus) {
  Bytes least = layout.footprint();
  for (const Share& share : layout.shares) {
    const auto workers = static_cast<Bytes>(std::ranges::count(cpus, share.node, &Cpu::node));
    if (workers > 0) least = std::min(least, share.array_bytes / workers);
  }
  return round_down(least, line_floats * sizeof(float));
}

Rig::Rig(Arena& arena, const Layout& layout, Access access)
    : arena_(arena),
      access_(std::move(access)),
      exceeds_cache_(layout.exceeds_cache()),
      arrays_(arena.arrange(layout, access_.sources, access_.in_place)),
      random_(std::random_device{}()) {
  if (access_.second != nullptr) arena.overwrite_source(arrays_, 1, access_.second);
}

std::vector<Lane> Rig::lanes_of(const Route& route) const {
  std::vector<Lane> lanes = arena_.shared_lanes(arrays_, route.crew);
  // With a shared cursor, arrays that fit in cache would measure lines moving between cores.
  if (!exceeds_cache_ || route.walk != Route::Walk::whole) lanes = arena_.divided(lanes);
  if (route.walk == Route::Walk::whole) return lanes;
  for (Lane& lane : lanes) {
    lane.window = std::min(route.part_bytes / sizeof(float), lane.length);
    const bool hot = route.walk == Route::Walk::hot;
    // L2 is indexed by physical address, and on a guest's scattered pages one place may fill only
    // half of its sets. A large part has no such luck, and would be slow to warm up anew.
    if (hot && route.part_bytes <= largest_moved_part) {
      lane.begin += warm_ups_ % (lane.length / lane.window) * lane.window;
    }
    lane.length = hot ? lane.window : round_down(lane.length, lane.window);
  }
  return lanes;
}

Candidate Rig::candidate(const Route& route, const LoopVariant& variant) {
  const auto setup = std::make_shared<Setup>();
  setup->name = describe(access_, variant).name;
  setup->stores = variant.stores;
  setup->kernel = stream_kernel(access_.loop(variant), access_.sources, access_.stores());
  setup->route = route;
  setup->lanes = lanes_of(route);
  setup->cache_bytes = cache_bytes_or_guess(cpus_of(arena_.cpus(), route.crew));

  const auto run = [rig = shared_from_this(), setup](Seconds about) {
    if (std::exchange(rig->last_sampled_, setup) != setup) rig->warm_up(*setup);
    return rig->sample(*setup, about);
  };
  return {run, [rig = shared_from_this(), setup] { rig->verify(*setup); }};
}

std::vector<Tally> Rig::stream(const Setup& setup, std::span<const Lane> lanes, Seconds duration) {
  const Audit audit(arena_, access_, arrays_, lanes, setup.reach, random_);
  std::vector<Tally> tallies =
      arena_.launch(*setup.kernel, arrays_, lanes, duration, access_.scalar);
  if (const auto fault = audit.fault(tallies)) {
    throw WrongResult("{} on {} {}", setup.name, counted(lanes.size(), "worker"), *fault);
  }
  return tallies;
}

Sample Rig::sample(Setup& setup, Seconds about) {
  const std::vector<Tally> tallies = stream(setup, setup.lanes, about);
  setup.reach = tallies.front().elements;
  return sample_of(tallies, static_cast<double>(sizeof(float) * access_.transfers()));
}

std::vector<Lane> Rig::through_caches(const Setup& setup, unsigned arrays_cached) {
  // Caches don't evict in strict order: after one pass, ordinary stores still run a tenth too fast.
  // And they learn to keep part of a working set that is somewhat too large, so that takes more.
  const Bytes passes = setup.route.walk == Route::Walk::hot ? cache_multiple : 2;
  std::vector<Lane> lanes = setup.lanes;
  const std::uint64_t each =
      passes * setup.cache_bytes / sizeof(float) / arrays_cached / lanes.size();
  for (Lane& lane : lanes) {
    lane.quota = std::min(round_up(each + 1, line_floats), passes * lane.length);
  }
  return lanes;
}

void Rig::warm_up(Setup& setup) {
  const bool dirties = access_.stores() && setup.stores != Stores::nontemporal;
  const auto& [crew, walk, part_bytes] = setup.route;
  const bool usual = exceeds_cache_ && walk == Route::Walk::whole && crew.back() < crew.size();
  const Residue residue = dirties || !usual ? Residue{setup.stores, crew, walk, part_bytes}
                                            : Residue{Stores::nontemporal};
  // Without this a candidate would pay for the last one's dirty lines, or be spared its own.
  const bool changed = std::exchange(residue_, residue) != residue;
  if (changed) ++warm_ups_;
  if (walk == Route::Walk::hot) setup.lanes = lanes_of(setup.route);
  if (changed) {
    if (access_.sources == 0 && !dirties) {
      // Non-temporal stores evict nothing, so it takes loads to drive those lines out.
      std::vector<Arrays> loaded = arrays_;
      for (Arrays& arrays : loaded) arrays.sources = 1;
      arena_.launch(*stream_kernel(read_loop({supported_isas().front()}), 1, false), loaded,
                    through_caches(setup, 1), no_deadline);
    } else {
      const unsigned cached = setup.stores == Stores::ordinary ? access_.arrays() : access_.sources;
      stream(setup, through_caches(setup, std::max(1U, cached)), no_deadline);
    }
  }
  // By the end of this, the workers that the last shape used and this one doesn't are asleep.
  stream(setup, setup.lanes, Pool::idle_poll_time);
}

void Rig::verify(const Setup& setup) {
  std::vector<Lane> windows = arena_.divided(arena_.shared_lanes(arrays_, setup.route.crew));
  for (Lane& window : windows) {
    window.length = std::min(window.length, verified_floats);
    window.quota = window.length;
  }
  last_sampled_.reset();
  if (access_.stores() || setup.route.walk != Route::Walk::whole) residue_.reset();
  if (!access_.stores()) {
    stream(setup, windows, no_deadline);
    return;
  }
  // Without this, a variant would inherit the last one's right answer.
  arena_.launch(access_.in_place ? *fill_kernel(fill_pattern) : *poison_kernel(), arrays_, windows);
  // With no audit, whose poison an update would keep.
  arena_.launch(*setup.kernel, arrays_, windows, no_deadline, access_.scalar);
  for (const Tally& tally : arena_.launch(*check_kernel(access_.reference), arrays_, windows)) {
    if (tally.wrong == 0) continue;
    throw WrongResult("{} on {} stored {} of {} elements wrongly", setup.name,
                      counted(windows.size(), "worker"), tally.wrong, tally.elements);
  }
}

}  // namespace cubeprobe
