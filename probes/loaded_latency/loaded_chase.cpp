#include "probes/loaded_latency/loaded_chase.hpp"

#include <utility>

#include "kernels/latency/chase.hpp"
#include "lib/base/error.hpp"
#include "lib/base/stats/summary.hpp"
#include "probes/support/cpu/audit.hpp"
#include "probes/support/cpu/host_streamer.hpp"

namespace cubeprobe::probes::loaded_latency {
namespace {

Layout without_the_chase(Layout layout, unsigned arrays) {
  layout.shares.pop_back();
  layout.arrays = arrays;
  for (Share& share : layout.shares)
    share.array_bytes = round_down(share.array_bytes / arrays, chased_line_bytes);
  return layout;
}

}  // namespace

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

}  // namespace cubeprobe::probes::loaded_latency
