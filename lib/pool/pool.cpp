#include "lib/pool/pool.hpp"

#include <stdexcept>
#include <utility>

#include "lib/core/error.hpp"
#include "lib/topology/affinity.hpp"

namespace cubeprobe {

struct Pool::Worker : Immovable {
  Doorbell inbox;
  const Task* task = nullptr;  // None means stop.
  Seconds poll_time{};
  std::exception_ptr failure;
  std::optional<Thread> thread;

  void send(const Task* next, Seconds poll_afterwards) {
    task = next;
    poll_time = poll_afterwards;
    inbox.ring();
  }
  ~Worker() { send(nullptr, {}); }
};

Pool::Seat::Seat(Pool& pool) : pool_(pool) {
  if (pool_.seated_) return;
  own_affinity_ = thread_affinity();
  pool_.seated_ = true;
  // The constructor has tried this CPU, and reported a failure.
  std::ignore = pool_.bind_as(0);
}

Pool::Seat::~Seat() {
  if (!own_affinity_) return;
  std::ignore = set_thread_affinity(*own_affinity_);
  pool_.seated_ = false;
}

Pool::Pool(std::vector<CpuId> cpus, const PoolOptions& options)
    : cpus_(std::move(cpus)), pin_(options.pin) {
  if (cpus_.empty()) throw std::invalid_argument("a pool needs a CPU");
  for (std::size_t index = 1; index < size(); ++index) {
    Worker& worker = *workers_.emplace_back(std::make_unique<Worker>());
    worker.thread.emplace(options.stack_bytes, [this, &worker, index] { serve(worker, index); });
  }

  std::vector<std::error_code> errors(size());
  run(size(), [&](std::size_t worker) { errors[worker] = bind_as(worker); });
  for (std::size_t worker = 0; worker < size() && pin_ != Switch::off; ++worker) {
    if (!errors[worker]) continue;
    if (pin_ == Switch::on) {
      throw Unavailable("can't pin a worker to CPU {}: {}; --pin auto would go on without",
                        cpus_[worker], errors[worker].message());
    }
    pin_failures_.push_back({cpus_[worker], errors[worker].message()});
  }

  const bool harmless = pinned() && !options.under_quota;
  if (options.spin == Switch::on || (options.spin == Switch::automatic && harmless)) {
    poll_time_ = idle_poll_time;
  }
}

Pool::~Pool() = default;

std::error_code Pool::bind_as(std::size_t worker) const {
  // Unpinned workers still keep to the pool's CPUs.
  return set_thread_affinity(pin_ == Switch::off ? std::span(cpus_)
                                                 : std::span(cpus_).subspan(worker, 1));
}

void Pool::serve(Worker& worker, std::size_t index) {
  Seconds poll_time{};
  for (std::uint64_t received = 1;; ++received) {
    worker.inbox.wait(received, poll_time);
    if (worker.task == nullptr) return;
    poll_time = worker.poll_time;
    try {
      (*worker.task)(index);
    } catch (...) {
      worker.failure = std::current_exception();
    }
    finished_.ring();
  }
}

void Pool::run(std::size_t workers, const Task& task) {
  if (workers == 0 || workers > size()) {
    throw std::invalid_argument(fmt::format("a pool of {} can't run {} workers", size(), workers));
  }
  const Seat seat(*this);
  const auto others = std::span(workers_).first(workers - 1);
  for (const auto& worker : others) worker->send(&task, poll_time_);
  tasks_sent_ += others.size();

  std::exception_ptr failure;
  try {
    task(0);
  } catch (...) {
    failure = std::current_exception();
  }
  finished_.wait(tasks_sent_, poll_time_);
  for (const auto& worker : others) {
    if (!worker->failure) continue;
    const std::exception_ptr thrown = std::exchange(worker->failure, nullptr);
    if (!failure) failure = thrown;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cubeprobe
