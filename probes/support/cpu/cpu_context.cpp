#include "probes/support/cpu/cpu_context.hpp"

#include <algorithm>
#include <cmath>

#include <spdlog/spdlog.h>

#include "lib/base/stats/summary.hpp"
#include "probes/support/cpu/segment_plan.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes {
namespace {

// How much faster one sample did the same work as another: the lesser of the gains in wall time and
// in CPU time. Wall time alone misleads on a busy machine, where the read that follows a long
// eviction is nearly always the one that is preempted.
double gain_of(const Sample& one, const Sample& other) {
  return std::fmin(rate(one) / rate(other),
                   other.cpu_time.value_or(Seconds{}) / one.cpu_time.value_or(Seconds{}));
}

// How much faster repeated reads of an array are than uncached reads, or 1 if that is within the
// noise. Comparing two sizes can't tell memory from a cache that holds both, so this compares a
// read with the same read just after its lines were evicted.
double gain_from_caches(CpuContext& context, const Layout& array) {
  constexpr double most_gain = 1.05;
  constexpr std::uint64_t window_floats = 2 * mib / sizeof(float);
  // A cache takes a few passes to learn to keep part of an array that is too large for it.
  constexpr std::uint64_t warming_passes = 3;
  const LoopVariant loop{supported_isas().front(), 2};
  const auto streamer = context.streamer(array, access_named("read"));
  const SegmentPlan plan(context.cpus(), array.shares);
  std::vector<Segment> segments =
      plan.divided(plan.shared(source_arrays(array, 1), first_workers(context.cpus().size())));
  const auto read = [&] { return sample_of(streamer->stream(loop, segments, no_deadline, 0), 1); };

  for (Segment& segment : segments) segment.quota = warming_passes * segment.length;
  read();
  for (Segment& segment : segments) segment.quota = std::min(window_floats, segment.length);
  std::vector<double> gains;
  // A false gain would give identical machines different arrays, so confirm it with more pairs.
  for (const std::size_t pairs : {9U, 41U}) {
    while (gains.size() < pairs) {
      const Sample usual = read();
      streamer->evict(segments);
      gains.push_back(gain_of(usual, read()));
    }
    spdlog::debug("{} of {} pairs: a read is {:.3f} times as fast as from memory alone",
                  format_size(array.footprint()), pairs, stats::quantile(gains, 0.5));
    if (stats::quantile(gains, 0.5) <= most_gain) return 1;
  }
  return stats::quantile(gains, 0.25) > 1 ? stats::quantile(gains, 0.5) : 1;
}

// Enlarges the plan's arrays until measurement shows that they are beyond the caches. Arrays whose
// size was given or capped stay as they are, and are marked as within the caches.
Plan with_confirmed_caches(Plan plan, CpuContext& context) {
  // With less gain than this, the caches hold only a remnant of the array.
  constexpr double remnant_gain = 1.25;
  while (true) {
    require_free_memory(plan);
    context.plan_for(plan.layouts());
    if (!plan.to_confirm) return plan;
    const double gain = gain_from_caches(context, *plan.to_confirm);
    if (gain == 1) return plan;
    const Bytes outgrown =
        std::max(plan.caches.total(), plan.to_confirm->footprint() / cache_multiple);
    plan = resized_for(plan, gain < remnant_gain ? outgrown / 2 * 3 : outgrown * 3);
    spdlog::debug("the workers have more cache than was assumed; trying {}",
                  format_size(plan.caches.total()));
  }
}

}  // namespace

Plan CpuContext::start(const Plan& plan, DeviceReport& device) {
  Plan confirmed = with_confirmed_caches(plan, *this);
  device.assumed_cache_bytes = confirmed.caches.total();
  return confirmed;
}

Activity CpuContext::activity(const Plan& plan, const Step& step) const {
  return activity_around(plan.workers(step, step.most_workers()), counters(plan.machine.limits));
}

}  // namespace cubeprobe::probes
