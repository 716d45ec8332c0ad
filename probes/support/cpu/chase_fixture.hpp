// Turns the pointer cycles in one buffer into fixed points, and warms each up before its samples.
#pragma once

#include "probes/support/cpu/cpu_context.hpp"

namespace cubeprobe::probes {

class ChaseFixture : public std::enable_shared_from_this<ChaseFixture> {
 public:
  // The worker `owner` touches the memory first.
  ChaseFixture(CpuContext& context, const CacheEstimate& caches, std::optional<NodeId> node,
               Pages pages, std::vector<Cycle> cycles, std::size_t owner);

  // The point's samples count loads as their work.
  FixedPoint point(std::size_t cycle, std::size_t worker);
  [[nodiscard]] Residency residency() const { return chaser_->residency(); }

 private:
  Sample sample(std::size_t cycle, std::size_t worker, Seconds about);

  std::span<const Cpu> cpus_;
  CacheEstimate caches_;
  std::vector<Cycle> cycles_;
  std::unique_ptr<Chaser> chaser_;
  std::optional<std::size_t> warm_cycle_;
};

}  // namespace cubeprobe::probes
