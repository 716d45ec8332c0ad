// A modelled machine's time: the daemons that take its CPUs in bursts, and the counters that its
// kernel keeps by looking at all CPUs at once, on each tick.
#pragma once

#include <random>

#include "lib/machine/activity.hpp"
#include "lib/machine/worker_set.hpp"
#include "model/hardware.hpp"

namespace cubeprobe::probes {

// A daemon took the CPU of the worker at index `member` of a WorkerSet.
struct Preemption {
  std::size_t member = 0;
  Seconds lost{};     // The part of the elapsed time that the daemon took.
  Seconds overrun{};  // How long the daemon runs on after that time.
};

class KernelClock {
 public:
  KernelClock(const TrueHardware& hardware, std::size_t workers, std::uint32_t seed);

  [[nodiscard]] Seconds now() const { return now_; }
  // Lets time pass while these workers run. A daemon takes an idle CPU if there is one.
  std::vector<Preemption> pass(Seconds duration, const WorkerSet& worker_set);
  [[nodiscard]] CpuCounters counters() const;

 private:
  void next_burst();
  void tick(const WorkerSet& worker_set, std::optional<std::size_t> daemon_on);

  const TrueHardware& hardware_;
  std::vector<std::size_t> neighbours_;  // CPUs, as positions in the placement order.
  std::mt19937 random_;
  Seconds now_{};
  Seconds next_tick_{};
  Seconds burst_start_{};
  Seconds burst_end_{};
  std::uint64_t burst_choice_ = 0;  // A random number that picks the burst's CPU.
  std::vector<Seconds> busy_;
  Seconds own_{};
};

}  // namespace cubeprobe::probes
