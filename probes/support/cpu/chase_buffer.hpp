// Memory with cycles of pointers in it, and timed, checked chases along them.
#pragma once

#include "kernels/latency/cycle.hpp"
#include "probes/engine/layout.hpp"
#include "probes/support/cpu/cpu_context.hpp"
#include "probes/support/cpu/stopwatch.hpp"

namespace cubeprobe::probes {

inline constexpr Bytes least_chase_bytes = 4 * chased_line_bytes;

// A share large enough for a chase by any of these CPUs to measure the node's memory latency.
Share chase_share(std::optional<NodeId> node, std::span<const Cpu> chasers,
                  const CacheEstimate& caches);

// The first worker that has local memory, or worker 0 if none has.
std::size_t chasing_worker(const Scope& scope);

// Room for one cycle that shows the latency of its own memory to this worker.
Layout chase_layout(const Scope& scope, std::size_t worker);

// Packs cycles of these sizes into the memory of the first, which must be the largest. Throws
// std::length_error if they don't fit.
std::vector<Cycle> packed_cycles(std::span<const std::pair<Bytes, Order>> wanted);

// Adds a warning if a chase that asked for huge pages got too few of them.
void warn_of_small_pages(Reading& reading, const Residency& landed);

class ChaseBuffer final : public Chaser {
 public:
  // The `owner` touches the pages and links the cycles. If all the workers did, the lines would be
  // in their caches and not in memory.
  ChaseBuffer(CpuDevice& device, std::optional<NodeId> node, Pages pages, std::vector<Cycle> cycles,
              std::size_t owner);

  Sample chase(std::size_t cycle, std::size_t worker, Seconds about) override;
  void warm_up(std::size_t cycle, std::size_t worker, std::uint64_t steps) override;
  [[nodiscard]] Residency residency() const override { return buffer_->residency(); }

  // To chase within another launch, `bind` adds the arguments and `settle` checks the tally.
  // `settle` throws WrongResult if the chase ended at the wrong line.
  void bind(Launcher& launcher, std::size_t cycle);
  Sample settle(std::size_t cycle, const Tally& tally);

  [[nodiscard]] Buffer& buffer() const { return *buffer_; }

 private:
  Stopwatch stopwatch_;
  std::vector<Cycle> cycles_;
  std::unique_ptr<Buffer> buffer_;
  // Steps taken on each cycle. A chase resumes there, since a restart would find its lines cached.
  std::vector<std::uint64_t> steps_;
};

}  // namespace cubeprobe::probes
