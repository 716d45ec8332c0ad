#include "probes/support/cpu/chase_fixture.hpp"

#include <algorithm>
#include <utility>

namespace cubeprobe::probes {

ChaseFixture::ChaseFixture(CpuContext& context, const CacheEstimate& caches,
                           std::optional<NodeId> node, Pages pages, std::vector<Cycle> cycles,
                           std::size_t owner)
    : cpus_(context.cpus()),
      caches_(caches),
      cycles_(std::move(cycles)),
      chaser_(context.chaser(node, pages, cycles_, owner)) {}

FixedPoint ChaseFixture::point(std::size_t cycle, std::size_t worker) {
  const auto run = [fixture = shared_from_this(), cycle, worker](Seconds about) {
    return fixture->sample(cycle, worker, about);
  };
  const auto verify = [fixture = shared_from_this(), cycle, worker] {
    fixture->chaser_->chase(cycle, worker, {});
  };
  return {1, {run, verify}};
}

Sample ChaseFixture::sample(std::size_t cycle, std::size_t worker, Seconds about) {
  if (std::exchange(warm_cycle_, cycle) != cycle) {
    const Bytes cached = caches_.within_reach_of(cpus_.subspan(worker, 1));
    chaser_->warm_up(cycle, worker, 2 * std::min(cycles_[cycle].lines, cached / chased_line_bytes));
  }
  return chaser_->chase(cycle, worker, about);
}

}  // namespace cubeprobe::probes
