// Persistent workers, each pinned to one CPU. The thread that launches is worker 0.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/pool/doorbell.hpp"
#include "lib/pool/thread.hpp"
#include "lib/topology/topology.hpp"

namespace cubeprobe {

enum class Switch { automatic, on, off };

struct PoolOptions {
  Switch pin = Switch::automatic;
  Switch spin = Switch::automatic;
  bool under_quota = false;  // Polling would then spend CPU time that the workers need.
  Bytes stack_bytes = default_stack_bytes;
};

struct PinFailure {
  CpuId cpu = 0;
  std::string reason;
};

// One thread at a time may call a pool.
class Pool : Immovable {
 public:
  using Task = std::function<void(std::size_t worker)>;

  // Binds the caller to worker 0's CPU and gives its affinity back at the end. `run` takes a seat
  // itself; hold one across many runs to save the system calls.
  class Seat : Immovable {
   public:
    explicit Seat(Pool& pool);
    ~Seat();

   private:
    Pool& pool_;
    std::optional<std::vector<CpuId>> own_affinity_;  // Only in the outermost seat.
  };

  // Worker i gets cpus[i]. Throws Unavailable if a thread can't start, or if pin is on and fails.
  Pool(std::vector<CpuId> cpus, const PoolOptions& options);
  ~Pool();

  // Runs `task` on the first `workers` workers and waits for all of them. If any threw, rethrows
  // the lowest worker's exception.
  void run(std::size_t workers, const Task& task);

  [[nodiscard]] std::size_t size() const { return cpus_.size(); }
  [[nodiscard]] bool pinned() const { return pin_ != Switch::off && pin_failures_.empty(); }
  [[nodiscard]] bool spins() const { return poll_time_ > Seconds::zero(); }
  [[nodiscard]] const std::vector<PinFailure>& pin_failures() const { return pin_failures_; }

  // How long an idle worker polls before it sleeps.
  static constexpr Seconds idle_poll_time = std::chrono::microseconds(100);

 private:
  struct Worker;

  [[nodiscard]] std::error_code bind_as(std::size_t worker) const;
  void serve(Worker& worker, std::size_t index);

  Doorbell finished_;
  std::uint64_t tasks_sent_ = 0;
  std::vector<CpuId> cpus_;
  Switch pin_;
  Seconds poll_time_{};
  bool seated_ = false;
  std::vector<PinFailure> pin_failures_;
  std::vector<std::unique_ptr<Worker>> workers_;  // Workers 1 and up. Last, so they end first.
};

}  // namespace cubeprobe
