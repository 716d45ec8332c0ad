// The context of a modelled machine. Nothing runs: each request advances a virtual clock, and is
// answered with what the hardware would have done, give or take seeded noise.
#pragma once

#include <array>

#include "model/kernel_clock.hpp"
#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes {

class ModelContext final : public CpuContext {
 public:
  ModelContext(const TrueHardware& hardware, std::size_t workers, std::uint32_t seed);

  // Each worker works at its rate, in elements per second, until `duration` is over or it has done
  // its quota. With no quotas, all go on to the end.
  std::vector<Tally> work(const WorkerSet& worker_set, std::span<const double> rates,
                          Seconds duration, std::span<const double> quotas = {});
  [[nodiscard]] const TrueHardware& hardware() const { return hardware_; }
  // Lets time pass with nothing running.
  void idle(Seconds time) { clock_.pass(time, {}); }
  // Whether the host has each vCPU in a cluster of its own now.
  bool is_apart();
  // The share of its usual rate that the host's other guests leave a core that loads from memory.
  double left_by_other_guests();

  // The pages that the OS gives. A test may take away huge pages, or misplace one node's pages.
  double huge_page_share = 1;
  std::optional<NodeId> full_node;
  // How long another process has one worker's CPU, once an eviction has used up its time slice.
  Seconds preemption_after_eviction{};
  Bytes largest_footprint = 0;
  [[nodiscard]] Residency residency_on(std::span<const Share> shares) const;

  [[nodiscard]] std::span<const Cpu> cpus() const override { return cpus_; }
  [[nodiscard]] Seconds now() const override { return clock_.now(); }
  [[nodiscard]] CpuCounters counters(const Limits& /*limits*/) const override {
    return clock_.counters();
  }
  std::uint32_t next_seed() override { return static_cast<std::uint32_t>(random_()); }
  std::optional<Caution> inspect() override { return std::nullopt; }
  std::optional<HostPlacement> witness_placement() override;
  void plan_for(std::vector<Layout> layouts) override;
  void release() override { arena_.clear(); }
  [[nodiscard]] Residency residency() const override { return residency_on(arena_); }
  std::unique_ptr<Streamer> streamer(const Layout& layout, const Access& access) override;
  std::unique_ptr<Chaser> chaser(std::optional<NodeId> node, Pages pages, std::vector<Cycle> cycles,
                                 std::size_t owner) override;
  std::unique_ptr<LaunchTimer> launch_timer(LaunchCost cost, SchedulerKind scheduler) override;
  std::vector<Tally> run_chains(const Chains& chains, const ChainOperands& operands,
                                const WorkerSet& worker_set, Seconds duration) override;
  HostContext& host() override { throw std::logic_error("the models leave out this probe"); }

 private:
  double noise(Seconds duration);

  const TrueHardware& hardware_;
  std::span<const Cpu> cpus_;
  KernelClock clock_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  double drift_ = 0;
  bool apart_ = true;
  Seconds next_move_{};
  std::array<double, 2> hosts_load_{};  // Its brief and its lasting part, in standard deviations.
  Seconds load_time_{-1e6};
  WorkerSet awake_;
  std::vector<Share> arena_;
};

}  // namespace cubeprobe::probes
