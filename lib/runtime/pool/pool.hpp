// Persistent workers, each pinned to one CPU. The thread that launches is worker 0.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/machine/topology.hpp"
#include "lib/runtime/pool/scheduler.hpp"
#include "lib/runtime/pool/thread.hpp"

namespace cubeprobe {

enum class Switch { automatic, on, off };
inline constexpr std::array<std::string_view, 3> switch_names{"auto", "on", "off"};

struct PoolOptions {
  Switch pin = Switch::automatic;
  Switch spin = Switch::automatic;
  SchedulerKind scheduler = SchedulerKind::dispatcher;
  bool under_quota = false;  // Under a CPU quota, polling spends time that the workers need.
  Bytes stack_bytes = default_stack_bytes;
};

struct PinFailure {
  CpuId cpu = 0;
  std::string reason;
};

// One thread at a time may use a pool and its streams, and the pool outlives them.
class Pool : Immovable {
 public:
  // Pins the caller to worker 0's CPU, and restores its affinity at the end. Each launch makes its
  // own CallerPin; hold one across many launches to save the system calls.
  class CallerPin : Immovable {
   public:
    explicit CallerPin(Pool& pool) : pool_(pool) {
      if (pool_.caller_pins_++ == 0) pool_.pin_caller();
    }
    ~CallerPin() {
      if (--pool_.caller_pins_ == 0) pool_.unpin_caller();
    }

   private:
    Pool& pool_;
  };

  // Worker i gets cpus[i]. Throws Unavailable if a thread can't start, or if pin is on and fails.
  Pool(std::vector<CpuId> cpus, const PoolOptions& options);

  // Adds workers until there are `count`, pinned to the CPUs in turn. Only the dispatcher's pool
  // grows; the others throw Unavailable.
  void ensure_workers(std::size_t count);

  // Runs `task` on the first `workers` workers and waits for all of them. If any threw, rethrows
  // the lowest worker's exception.
  void run(std::size_t workers, const std::function<void(std::size_t worker)>& task);

  // Throws Unavailable if a worker's CPU has been taken from it, as `taskset -p` or a cpuset can.
  void require_pins();

  [[nodiscard]] std::size_t size() const { return 1 + threads_.all.size(); }
  // The number of workers that the pool started with, which have a CPU each.
  [[nodiscard]] std::size_t cpu_count() const { return cpus_.size(); }
  [[nodiscard]] bool pinned() const { return options_.pin != Switch::off && pin_failures_.empty(); }
  [[nodiscard]] bool spins() const { return scheduler_.poll_time() > Seconds::zero(); }
  [[nodiscard]] bool all_asleep() const { return scheduler_.all_asleep(); }
  [[nodiscard]] const PoolOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<PinFailure>& pin_failures() const { return pin_failures_; }

  // How long an idle worker polls before it sleeps, once no other is being woken.
  static constexpr Seconds idle_poll_time = std::chrono::microseconds(100);

 private:
  friend class TaskStream;

  // Stops the threads before joining them, even when the pool's constructor throws.
  struct Threads : Immovable {
    explicit Threads(Scheduler& served) : scheduler(served) {}
    ~Threads() { scheduler.stop(); }
    Scheduler& scheduler;
    std::vector<std::unique_ptr<Thread>> all;  // Workers 1 and up.
  };

  void add_worker();
  void note_pin(std::size_t worker, std::error_code error);
  [[nodiscard]] std::error_code bind_as(std::size_t worker) const;
  void pin_caller();
  void unpin_caller();

  Scheduler scheduler_;
  std::vector<CpuId> cpus_;
  PoolOptions options_;
  std::size_t caller_pins_ = 0;
  std::vector<CpuId> own_affinity_;
  std::vector<PinFailure> pin_failures_;
  Threads threads_{scheduler_};  // Declared last, so that the threads end first.
};

}  // namespace cubeprobe
