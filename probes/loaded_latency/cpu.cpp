// The `loaded-latency` probe: memory's latency to one core while the others load it ever harder,
// with reads alone and with mixes of reads and writes.
#include <algorithm>
#include <random>
#include <utility>

#include "kernels/latency/chase.hpp"
#include "lib/base/error.hpp"
#include "lib/base/stats/summary.hpp"
#include "probes/engine/probe.hpp"
#include "probes/support/cpu/arena.hpp"
#include "probes/support/cpu/audit.hpp"
#include "probes/support/cpu/chase_buffer.hpp"
#include "probes/support/cpu/host_context.hpp"
#include "probes/support/cpu/host_streamer.hpp"

namespace cubeprobe::probes::loaded_latency {
namespace {

// The load's duty cycles. Many cores saturate memory at a low duty, while one needs full duty.
inline constexpr std::array<std::uint64_t, 10> duties{0, 1, 2, 4, 8, 16, 24, 32, 48, full_duty};

// One worker chases pointers while the others stream through memory for a part of their time.
class LoadedChase {
 public:
  // The layout's last share is the chase's. Each of the others holds all the arrays of the first
  // access, which has the most. The first worker chases.
  LoadedChase(CpuDevice& device, const Layout& layout, const WorkerSet& worker_set,
              std::span<const Access> accesses, LoopVariant variant);

  // `step` is an index into `duties`. Both throw WrongResult.
  void verify(std::size_t access, std::size_t step);
  Sample sample(std::size_t access, std::size_t step, Seconds about);

  // Latency against the bandwidth of the samples so far, given the latency at each duty.
  [[nodiscard]] Series series(std::size_t access, std::span<const double> times) const;
  [[nodiscard]] Residency residency() const { return chase_buffer_.residency(); }
  [[nodiscard]] Residency residency_of_all() const;

 private:
  struct Load {
    Access access;
    std::vector<Arrays> arrays;
    std::array<std::vector<double>, duties.size()> rates;
  };

  // Returns the chase's sample, and the bytes per second that the chaser and the load moved.
  std::pair<Sample, double> run(const Load& load, std::uint64_t duty, Seconds about);

  Layout layout_;  // Of the load's arrays.
  LoopVariant variant_;
  ChaseBuffer chase_buffer_;
  Arena arena_;
  std::vector<Load> loads_;
  std::vector<Segment> segments_;  // The chaser's is first.
  const Load* last_sampled_ = nullptr;
  std::minstd_rand random_{std::random_device{}()};
};

Layout without_the_chase(Layout layout, unsigned arrays) {
  layout.shares.pop_back();
  layout.arrays = arrays;
  for (Share& share : layout.shares)
    share.array_bytes = round_down(share.array_bytes / arrays, chased_line_bytes);
  return layout;
}

LoadedChase::LoadedChase(CpuDevice& device, const Layout& layout, const WorkerSet& worker_set,
                         std::span<const Access> accesses, LoopVariant variant)
    : layout_(without_the_chase(layout, accesses.front().arrays())),
      variant_(std::move(variant)),
      chase_buffer_(device, layout.shares.back().node, Pages::huge,
                    {{layout.shares.back().array_bytes / chased_line_bytes}}, worker_set.front()),
      arena_(device, std::span(&layout_, 1)) {
  for (const Access& access : accesses)
    loads_.push_back({access, arena_.arrange(layout_, access.sources, false)});
  // Each worker has its own cursor, or they would queue for a shared one at every burst.
  segments_ = arena_.segments().divided(
      arena_.segments().shared(loads_.front().arrays, {worker_set.begin() + 1, worker_set.end()}));
  segments_.insert(segments_.begin(), Segment{.worker = worker_set.front()});
}

void LoadedChase::verify(std::size_t access, std::size_t step) {
  if (duties.at(step) == full_duty) {
    std::vector<Segment> windows(segments_.begin() + 1, segments_.end());
    for (Segment& window : windows)
      window.quota = window.length = std::min(window.length, verified_floats);
    HostStreamer(arena_, layout_, loads_.at(access).access).verify(variant_, windows);
  }
  run(loads_.at(access), duties.at(step), {});
}

Sample LoadedChase::sample(std::size_t access, std::size_t step, Seconds about) {
  Load& load = loads_.at(access);
  // A store reaches memory only when its line is evicted, so the caches must first fill with this
  // mix's share of changed lines.
  if (std::exchange(last_sampled_, &load) != &load && load.access.stores()) {
    std::vector<Segment> segments(segments_.begin() + 1, segments_.end());
    const std::uint64_t each =
        2 * layout_.caches.total() / sizeof(float) / load.access.arrays() / segments.size();
    for (Segment& segment : segments)
      segment.quota = std::min(round_up(each + 1, line_floats), segment.length);
    HostStreamer(arena_, layout_, load.access).stream(variant_, segments, no_deadline, 0);
  }
  run(load, duties.at(step), Pool::idle_poll_time);  // Lets the unused workers fall asleep.
  const auto [chased, bandwidth] = run(load, duties.at(step), about);
  load.rates.at(step).push_back(bandwidth);
  return chased;
}

std::pair<Sample, double> LoadedChase::run(const Load& load, std::uint64_t duty, Seconds about) {
  const Access& access = load.access;
  std::vector<Segment> segments = segments_;
  if (duty == 0) segments.resize(1);
  for (Segment& segment : segments) segment.duty = duty;
  const Audit audit(arena_, access, load.arrays, std::span(segments).subspan(1), 0, random_);
  // The chase's lines are bound after the destinations.
  const std::size_t lines = 2 + (access.stores() ? load.arrays.size() : 0);
  const auto kernel = background_kernel(access.loop(variant_), access.sources, access.stores(),
                                        [lines](const Unit& unit) { chase(unit, lines); });
  const std::vector<Tally> tallies =
      arena_.launch(*kernel, load.arrays, segments, about, access.scalar,
                    [&](Launcher& launcher) { chase_buffer_.bind(launcher, 0); });
  const std::span<const Tally> others = std::span(tallies).subspan(1);
  if (const auto fault = audit.fault(others)) throw WrongResult("the load {}", *fault);
  const Sample chased = chase_buffer_.settle(0, tallies.front());
  const auto element_bytes = static_cast<double>(sizeof(float) * access.transfers());
  return {chased, rate(chased) * chased_line_bytes +
                      (others.empty() ? 0 : rate(sample_of(others, element_bytes)))};
}

Series LoadedChase::series(std::size_t access, std::span<const double> times) const {
  const Load& load = loads_.at(access);
  const std::string label = load.access.stores()
                                ? fmt::format("{}:1 reads to writes", load.access.sources + 1)
                                : "under reads";
  Series found{label, {"bandwidth", "B/s"}, {"latency", "s"}};
  for (std::size_t step = 0; step < duties.size(); ++step)
    found.points.push_back({stats::quantile(load.rates.at(step), 0.5), times[step]});
  return found;
}

Residency LoadedChase::residency_of_all() const {
  return combined_residency(std::array{chase_buffer_.residency(), arena_.residency()});
}

// One curve for each access. They share their memory, and are sampled in turns.
PointSet open_curves(CpuContext& context, const Layout& layout, const WorkerSet& worker_set,
                     const std::vector<Access>& accesses, const LoopVariant& variant) {
  context.release();
  const auto loaded =
      std::make_shared<LoadedChase>(context.host().device(), layout, worker_set, accesses, variant);
  const auto workers_at = [all = worker_set.size()](std::size_t step) {
    return duties.at(step) == 0 ? 1 : all;
  };
  PointSet point_set;
  for (std::size_t access = 0; access < accesses.size(); ++access) {
    for (std::size_t step = 0; step < duties.size(); ++step) {
      point_set.points.push_back({workers_at(step),
                                  {[=](Seconds about) {
                                     // The chase's time on its CPU stands for each worker's.
                                     Sample sample = loaded->sample(access, step, about);
                                     if (sample.cpu_time)
                                       *sample.cpu_time *= static_cast<double>(workers_at(step));
                                     return sample;
                                   },
                                   [=] { loaded->verify(access, step); }}});
    }
  }
  const Residency landed = loaded->residency();
  point_set.pages = loaded->residency_of_all();
  point_set.read = [=](std::span<const double> times) {
    std::vector<Reading> readings;
    for (std::size_t access = 0; access < accesses.size(); ++access) {
      const std::size_t first = access * duties.size();
      readings.push_back({{first + duties.size() - 1},
                          worker_set,
                          describe_loop(variant).name,
                          {.series = loaded->series(access, times.subspan(first))}});
      warn_of_small_pages(readings.back(), landed);
    }
    return readings;
  };
  return point_set;
}

// `accesses` must start with the one that has the most arrays.
Case curves_case(const Scope& scope, const WorkerSet& worker_set,
                 const std::vector<Access>& accesses) {
  const Description description{.kind = ResultKind::latency, .chart = "Loaded latency"};
  Case what{.result = {accesses.front().name, description},
            .unit = "s",
            .effort = 0.7 * static_cast<double>(accesses.size())};
  for (const Access& access : std::span(accesses).subspan(1))
    what.extras.push_back({{access.name, description}});
  if (worker_set.size() < 2) {
    what.skip("it needs two cores");
    return what;
  }
  // A layout gives each share equally many arrays, so the load's arrays count as one large one.
  const std::span<const Cpu> cpus = scope.cpus();
  const unsigned arrays = accesses.front().arrays();
  Layout wanted = wanted_layout(cpus, 1, scope.caches);
  wanted.in_arena = false;
  for (Share& share : wanted.shares) {
    share.array_bytes *= arrays;
    share.cache_bytes *= arrays;
  }
  const std::span<const Cpu> chaser = cpus.subspan(worker_set.front(), 1);
  wanted.shares.push_back(chase_share(chaser.front().node, chaser, scope.caches));
  what.layout = fitted(wanted, scope.machine, scope.request.size,
                       std::max(least_chase_bytes, arrays * cpus.size() * chased_line_bytes));
  Bytes& chase_bytes = what.layout.shares.back().array_bytes;
  chase_bytes = cycle_bytes(chase_bytes);
  what.workers = ChosenWorkers{worker_set};
  what.depends_on = BuildsOn{"read"};
  what.method =
      FixedPoints{on_cpu([layout = what.layout, worker_set, accesses, request = scope.request](
                             CpuContext& context, const Earlier& earlier) {
        LoopVariant loop = fastest_loop(access_named("read"), request, earlier);
        // Use fewer streams in each array, since the prefetchers can follow only so many in all.
        if (accesses.front().stores()) loop.streams = std::min(loop.streams, 2U);
        return open_curves(context, layout, worker_set, accesses, loop);
      })};
  return what;
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  const std::span<const Cpu> cpus = scope.cpus();
  // Leave out the chaser's SMT siblings, whose use of the core's buffers would look like latency.
  WorkerSet worker_set = first_workers(cpus.size());
  // Any workers before the chaser have no memory of their own to load.
  const std::size_t chaser = chasing_worker(scope);
  std::erase_if(worker_set, [&](std::size_t at) {
    return at < chaser || (at > chaser && cpus[at].core == cpus[chaser].core);
  });
  return {curves_case(scope, worker_set, {access_named("read")}),
          curves_case(scope, worker_set, mix_accesses())};
}

}  // namespace cubeprobe::probes::loaded_latency
