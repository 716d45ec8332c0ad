#include "probes/support/cpu/host_context.hpp"

#include "kernels/compute/peak.hpp"
#include "lib/base/number_list.hpp"
#include "probes/support/cpu/chase_buffer.hpp"
#include "probes/support/cpu/host_streamer.hpp"
#include "probes/support/cpu/launch_timers.hpp"

namespace cubeprobe::probes {

HostContext::HostContext(Pool& pool, std::span<const Cpu> cpus, std::vector<Layout> layouts)
    : pools_(pool, cpus), device_(pools_) {
  plan_for(std::move(layouts));
}

Arena& HostContext::arena() {
  block_.reset();
  if (!arena_) arena_ = std::make_unique<Arena>(device_, layouts_);
  return *arena_;
}

Buffer& HostContext::block(Bytes size) {
  arena_.reset();
  // In a guest, first touch takes longer than a search, so cases of similar size reuse a block.
  // With several NUMA nodes they can't, since the pages are placed for the previous case.
  const bool one_node = group_by(cpus(), &Cpu::node).size() == 1;
  if (one_node && block_ && block_->size() >= size && block_->size() - size <= size / 8) {
    return *block_;
  }
  block_.reset();
  block_ = device_.allocate(size, std::nullopt);
  return *block_;
}

CpuCounters HostContext::counters(const Limits& limits) const {
  return read_cpu_counters(limits);
}

std::optional<Caution> HostContext::inspect() {
  Pool& pool = pools_.pool();
  pool.require_pins();
  if (pool.pin_failures().empty()) return std::nullopt;
  std::vector<CpuId> failed;
  for (const PinFailure& failure : pool.pin_failures()) failed.push_back(failure.cpu);
  return Caution{fmt::format("Pinning to CPU {} failed ({}), so workers may have run elsewhere.",
                             format_number_list(failed), pool.pin_failures().front().reason)};
}

std::optional<HostPlacement> HostContext::witness_placement() {
  if (!witness_) witness_.emplace(device_);
  return witness_->look();
}

void HostContext::plan_for(std::vector<Layout> layouts) {
  release();
  layouts_ = std::move(layouts);
  std::erase_if(layouts_, [](const Layout& layout) { return !layout.in_arena; });
}

void HostContext::release() {
  arena_.reset();
  block_.reset();
}

Residency HostContext::residency() const {
  if (arena_) return arena_->residency();
  return block_ ? block_->residency() : Residency{};
}

std::unique_ptr<Streamer> HostContext::streamer(const Layout& layout, const Access& access) {
  if (layout.in_arena) return std::make_unique<HostStreamer>(arena(), layout, access);
  return std::make_unique<HostStreamer>(std::make_unique<Arena>(device_, std::span(&layout, 1)),
                                        layout, access);
}

std::unique_ptr<Chaser> HostContext::chaser(std::optional<NodeId> node, Pages pages,
                                            std::vector<Cycle> cycles, std::size_t owner) {
  return std::make_unique<ChaseBuffer>(device_, node, pages, std::move(cycles), owner);
}

std::unique_ptr<LaunchTimer> HostContext::launch_timer(LaunchCost cost, SchedulerKind scheduler) {
  return make_launch_timer(pools_, cost, scheduler);
}

std::vector<Tally> HostContext::run_chains(const Chains& chains, const ChainOperands& operands,
                                           const WorkerSet& worker_set, Seconds duration) {
  return stopwatch_.run(*peak_kernel(chains, operands), worker_set, duration);
}

}  // namespace cubeprobe::probes
