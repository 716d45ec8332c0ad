#include "lib/runtime/pool/pool.hpp"

#include <algorithm>
#include <future>
#include <stdexcept>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"
#include "lib/machine/affinity.hpp"
#include "lib/runtime/pool/task_stream.hpp"

namespace cubeprobe {

Pool::Pool(std::vector<CpuId> cpus, const PoolOptions& options)
    : scheduler_(options.scheduler, cpus.size()), cpus_(std::move(cpus)), options_(options) {
  if (cpus_.empty()) throw std::invalid_argument("a pool needs a CPU");
  {
    // Unpin before starting threads: one whose own pin fails would inherit worker 0's CPU.
    const CallerPin caller_pin(*this);
    note_pin(0, bind_as(0));
  }
  while (size() < cpus_.size()) add_worker();

  const bool harmless = pinned() && !options.under_quota;
  if (options.spin == Switch::on || (options.spin == Switch::automatic && harmless)) {
    scheduler_.set_poll_time(idle_poll_time);
  }
}

void Pool::ensure_workers(std::size_t count) {
  if (count > size() && options_.scheduler != SchedulerKind::dispatcher) {
    throw Unavailable(
        "a cube of {} units with a barrier needs a worker for each, and the {} scheduler is fixed "
        "at {}; --scheduler dispatcher adds workers",
        count, name_of(options_.scheduler), counted(size(), "worker"));
  }
  while (size() < count) add_worker();
}

void Pool::add_worker() {
  const std::size_t worker = size();
  TaskQueue& queue = scheduler_.queue(worker);
  const auto bound = std::make_shared<std::promise<std::error_code>>();
  std::future<std::error_code> error = bound->get_future();
  threads_.all.reserve(worker);  // push_back must not throw: a started thread can't be dropped.
  threads_.all.push_back(
      std::make_unique<Thread>(options_.stack_bytes, [this, &queue, worker, bound] {
        bound->set_value(bind_as(worker));
        scheduler_.serve(queue, worker);
      }));
  note_pin(worker, error.get());
}

void Pool::note_pin(std::size_t worker, std::error_code error) {
  if (!error || options_.pin == Switch::off) return;
  const CpuId cpu = cpus_[worker % cpus_.size()];
  if (options_.pin == Switch::on) {
    throw Unavailable("can't pin a worker to CPU {}: {}; --pin auto would run unpinned", cpu,
                      error.message());
  }
  pin_failures_.push_back({cpu, error.message()});
}

std::error_code Pool::bind_as(std::size_t worker) const {
  // Unpinned workers still keep to the pool's CPUs.
  const std::span all(cpus_);
  return set_thread_affinity(options_.pin == Switch::off ? all
                                                         : all.subspan(worker % all.size(), 1));
}

void Pool::require_pins() {
  if (!pin_failures_.empty()) return;
  run(cpu_count(), [this](std::size_t worker) {
    const std::vector<CpuId> mask = thread_affinity();
    if (std::ranges::count(mask, cpus_[worker]) > 0 && (mask.size() == 1 || !pinned())) return;
    throw Unavailable(
        "CPU {} was taken from its worker meanwhile, so the figures would be false; run again once "
        "the affinity mask or cpuset has settled",
        cpus_[worker]);
  });
}

void Pool::pin_caller() {
  own_affinity_ = thread_affinity();
  std::ignore = bind_as(0);  // The constructor reports a failure.
}

void Pool::unpin_caller() {
  std::ignore = set_thread_affinity(own_affinity_);
}

void Pool::run(std::size_t workers, const std::function<void(std::size_t)>& task) {
  if (workers == 0 || workers > cpu_count()) {
    throw std::invalid_argument(
        fmt::format("a pool of {} can't run {} workers", cpu_count(), workers));
  }
  const Job job{workers, Placement::pinned, [&](std::size_t unit, std::size_t) { task(unit); }};
  const CallerPin caller_pin(*this);
  TaskStream stream(*this);
  stream.submit(job);
  stream.wait();
}

}  // namespace cubeprobe
