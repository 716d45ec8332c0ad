// The CpuContext of the real machine. It holds either the arena or one case's block, so its peak
// memory use is the largest footprint and not the sum of them all.
#pragma once

#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "probes/support/cpu/arena.hpp"
#include "probes/support/cpu/cpu_context.hpp"
#include "probes/support/cpu/placement_witness.hpp"

namespace cubeprobe::probes {

class HostContext final : public CpuContext {
 public:
  HostContext(Pool& pool, std::span<const Cpu> cpus, std::vector<Layout> layouts = {});

  [[nodiscard]] const NestedPools& pools() const { return pools_; }
  [[nodiscard]] CpuDevice& device() { return device_; }

  // Only one allocation lives at a time: asking for another frees it.
  Arena& arena();
  // A buffer with unspecified contents. Its pages land on the nodes that first touch them.
  Buffer& block(Bytes size);

  [[nodiscard]] std::span<const Cpu> cpus() const override { return device_.cpus(); }
  [[nodiscard]] CpuCounters counters(const Limits& limits) const override;
  // Gives a caution if pinning failed. Throws Unavailable if a worker has since lost its CPU.
  std::optional<Caution> inspect() override;
  std::optional<HostPlacement> witness_placement() override;
  void plan_for(std::vector<Layout> layouts) override;
  void release() override;
  [[nodiscard]] Residency residency() const override;
  std::unique_ptr<Streamer> streamer(const Layout& layout, const Access& access) override;
  std::unique_ptr<Chaser> chaser(std::optional<NodeId> node, Pages pages, std::vector<Cycle> cycles,
                                 std::size_t owner) override;
  std::unique_ptr<LaunchTimer> launch_timer(LaunchCost cost, SchedulerKind scheduler) override;
  std::vector<Tally> run_chains(const Chains& chains, const ChainOperands& operands,
                                const WorkerSet& worker_set, Seconds duration) override;
  HostContext& host() override { return *this; }

 private:
  NestedPools pools_;
  CpuDevice device_;
  Stopwatch stopwatch_{device_};
  std::optional<PlacementWitness> witness_;
  std::vector<Layout> layouts_;
  std::unique_ptr<Arena> arena_;
  std::unique_ptr<Buffer> block_;
};

}  // namespace cubeprobe::probes
