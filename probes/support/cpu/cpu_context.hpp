// The workers, memory and clock that a sweep's cases use in turn. Probes see the machine only
// through this interface, so the tests can run whole sweeps on models of large machines.
#pragma once

#include <memory>

#include "kernels/compute/chains.hpp"
#include "kernels/latency/cycle.hpp"
#include "lib/runtime/pool/scheduler.hpp"
#include "probes/engine/target.hpp"
#include "probes/support/access.hpp"

namespace cubeprobe::probes {

// The floats that each worker verifies: more than one block of the sum, and an odd number of lines,
// so that every variant runs both whole steps and a tail.
inline constexpr std::uint64_t verified_floats = 2087 * line_floats;

// Runs one access on its arrays. Each method that runs a loop throws WrongResult on a bad result.
class Streamer : Immovable {
 public:
  virtual ~Streamer() = default;

  // Runs one unit on each segment, until `duration` is over or the segments' quotas are done.
  // `reach` is roughly how many elements a unit will cover; the audit needs it.
  virtual std::vector<Tally> stream(const LoopVariant& loop, std::span<const Segment> segments,
                                    Seconds duration, std::uint64_t reach) = 0;
  // Reads the segments' quotas of the first array, whatever the access.
  virtual void load(std::span<const Segment> segments) = 0;
  // Drives the segments' next quotas out of the caches. The access must be a read.
  virtual void evict(std::span<const Segment> segments) = 0;
  // Checks every element of the segments' quotas.
  virtual void verify(const LoopVariant& loop, std::span<const Segment> segments) = 0;
  [[nodiscard]] virtual Residency residency() const = 0;
};

// Follows pointers along the cycles that it was made with.
class Chaser : Immovable {
 public:
  virtual ~Chaser() = default;

  // The sample's work counts loads. Throws WrongResult if the chase ends at the wrong line.
  virtual Sample chase(std::size_t cycle, std::size_t worker, Seconds about) = 0;
  // Loads the `steps` lines that precede the next chase, as an unbroken chase would have.
  virtual void warm_up(std::size_t cycle, std::size_t worker, std::uint64_t steps) = 0;
  [[nodiscard]] virtual Residency residency() const = 0;
};

enum class LaunchCost { round_trip, barrier, wake, tasks };

// Launches empty kernels on all the workers.
class LaunchTimer : Immovable {
 public:
  virtual ~LaunchTimer() = default;

  // Times one piece of work or more, and stops soon after `about` however slow they are.
  virtual Sample time(Seconds about) = 0;
  // Throws WrongResult unless every unit has run as often as it was launched.
  virtual void verify() = 0;
};

class HostContext;

class CpuContext : public Target {
 public:
  Plan start(const Plan& plan, DeviceReport& device) final;
  [[nodiscard]] Activity activity(const Plan& plan, const Step& step) const final;

  [[nodiscard]] virtual std::span<const Cpu> cpus() const = 0;
  [[nodiscard]] virtual CpuCounters counters(const Limits& limits) const = 0;

  // Frees the context's memory. The next arena will have room for each `in_arena` layout.
  virtual void plan_for(std::vector<Layout> layouts) = 0;
  // Frees the context's memory, for a case that allocates its own.
  virtual void release() = 0;

  // A layout that is not in the arena gets memory of its own.
  virtual std::unique_ptr<Streamer> streamer(const Layout& layout, const Access& access) = 0;
  // The cycles lie in memory of their own, which the worker `owner` touches first.
  virtual std::unique_ptr<Chaser> chaser(std::optional<NodeId> node, Pages pages,
                                         std::vector<Cycle> cycles, std::size_t owner) = 0;
  virtual std::unique_ptr<LaunchTimer> launch_timer(LaunchCost cost, SchedulerKind scheduler) = 0;
  virtual std::vector<Tally> run_chains(const Chains& chains, const ChainOperands& operands,
                                        const WorkerSet& worker_set, Seconds duration) = 0;

  // The real threads and memory, for the probes that can't run on a modelled machine.
  virtual HostContext& host() = 0;
};

template <typename Open>
auto on_cpu(Open open) {
  return opener_for<CpuContext>(std::move(open));
}

}  // namespace cubeprobe::probes
