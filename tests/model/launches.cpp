#include "model/launches.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "lib/runtime/pool/pool.hpp"
#include "lib/runtime/pool/wakeups.hpp"

namespace cubeprobe::probes {
namespace {

constexpr Seconds call_cost = std::chrono::nanoseconds(75);
constexpr Seconds answer_time = std::chrono::nanoseconds(400);

Wakeups::Time as_time(Seconds time) {
  return Wakeups::Time(std::chrono::duration_cast<Wakeups::Time::duration>(time));
}

class ModelledLaunches final : public LaunchTimer {
 public:
  ModelledLaunches(KernelClock& clock, std::size_t workers, LaunchCost cost)
      : clock_(clock), worker_set_(first_workers(workers)), cost_(cost), idle_since_(workers) {}

  Sample time(Seconds about) override {
    if (cost_ == LaunchCost::wake) clock_.pass(10 * Pool::idle_poll_time, {0});
    const Seconds start = clock_.now();
    double launches = 0;
    do {
      const Seconds taken = launch();
      // Once nobody sleeps, every launch is the same.
      const bool steady = taken < true_launch_time(worker_set_.size()) * 1.01;
      const double count =
          steady ? std::max(1.0, std::ceil((start + about - clock_.now()) / taken)) : 1;
      const Seconds stalled = finish_after(taken * count);
      launches += std::max(1.0, count - stalled / taken);
      for (Seconds& since : idle_since_) since += taken * (count - 1);
    } while (cost_ != LaunchCost::wake && clock_.now() < start + about);
    return {launches, clock_.now() - start};
  }

  void verify() override {}

 private:
  // A launch waits for a worker that a daemon has preempted. Gives the part of `time` lost to that.
  Seconds finish_after(Seconds time) {
    Seconds lost{};
    for (const Preemption& preemption : clock_.pass(time, worker_set_)) {
      lost += preemption.lost;
      clock_.pass(preemption.overrun, worker_set_);
    }
    return lost;
  }

  // Notes whether a worker that has long been idle would give up polling at this time.
  void look_at(Seconds time) {
    const Seconds long_ago = time - 2 * Pool::idle_poll_time;
    if (!wakeups_.worth_polling(as_time(long_ago), as_time(time), Pool::idle_poll_time)) {
      gave_up_at_ = time;
    }
  }

  void end_wake_ups_before(Seconds time) {
    for (; !waking_.empty() && waking_.front() <= time; waking_.pop_front()) {
      look_at(waking_.front());
      wakeups_.end(as_time(waking_.front()));
    }
  }

  // Calls each worker in turn, from now, and gives the time until the last has answered.
  Seconds launch() {
    Seconds time = clock_.now();
    Seconds done = time;
    for (Seconds& since : idle_since_) {
      end_wake_ups_before(time);
      look_at(time);
      const bool asleep =
          &since != &idle_since_.front() && since + Pool::idle_poll_time <= gave_up_at_;
      if (asleep) {
        wakeups_.begin(as_time(time));
        waking_.push_back(time + wake_up_delay);
      }
      since = asleep ? waking_.back() : time + call_cost;
      time += asleep ? wake_up_cost : call_cost;
      done = std::max(done, since);
    }
    end_wake_ups_before(done);
    return done + answer_time - clock_.now();
  }

  KernelClock& clock_;
  WorkerSet worker_set_;
  LaunchCost cost_;
  Wakeups wakeups_;
  std::vector<Seconds> idle_since_;
  std::deque<Seconds> waking_;  // When each wake-up that is under way will end.
  Seconds gave_up_at_{};
};

}  // namespace

Seconds true_launch_time(std::size_t workers) {
  return call_cost * static_cast<double>(workers) + answer_time;
}

std::unique_ptr<LaunchTimer> modelled_launch_timer(KernelClock& clock, std::size_t workers,
                                                   LaunchCost cost) {
  return std::make_unique<ModelledLaunches>(clock, workers, cost);
}

}  // namespace cubeprobe::probes
