#include "probes/support/cpu/launch_timers.hpp"

#include <limits>
#include <thread>

#include "kernels/counting/counting.hpp"
#include "lib/base/error.hpp"
#include "lib/runtime/devices/cpu/cpu_device.hpp"
#include "lib/runtime/launch/launcher.hpp"
#include "probes/support/cpu/stopwatch.hpp"
#include "probes/support/passes.hpp"

namespace cubeprobe::probes {
namespace {

constexpr std::size_t overlapping_streams = 4;
constexpr std::size_t most_launches_per_wait = 32;

PoolOptions with_scheduler(PoolOptions options, SchedulerKind scheduler) {
  options.scheduler = scheduler;
  return options;
}

// A stream whose launches add to a counter for each unit.
class CountedStream {
 public:
  CountedStream(Device& device, std::size_t units, Placement placement)
      : units_(units),
        counters_(device.allocate(units * false_sharing_bytes, std::nullopt)),
        words_(device.allocate(BarrierWords::count * sizeof(std::uint64_t), std::nullopt)),
        stream_(device.open_stream()),
        launcher_(*stream_),
        // With its words at zero, the barrier kernel adds nothing.
        expected_(placement == Placement::together ? 0 : 1) {
    const auto kernel =
        placement == Placement::together ? barrier_kernel() : count_kernel(placement);
    launcher_.output(array_of<std::uint64_t>(*counters_, 0, units * counter_words))
        .output(all_words(*words_));
    launcher_.launch(*kernel, one_cube_of(units));
    wait();
  }

  void launch() {
    launcher_.launch_unchecked();
    ++expected_;
  }
  void wait() { stream_->wait(); }

  Sample pass_barriers(Seconds about) {
    std::array<std::uint64_t, BarrierWords::count> words{};
    words[BarrierWords::duration_ns] = nanoseconds(about);
    words[BarrierWords::barriers] = std::numeric_limits<std::uint64_t>::max();
    words_->upload<std::uint64_t>(0, words);
    launcher_.launch_unchecked();
    wait();
    words_->download<std::uint64_t>(0, words);
    expected_ += words[BarrierWords::barriers];
    return {static_cast<double>(words[BarrierWords::barriers]),
            std::chrono::nanoseconds(words[BarrierWords::elapsed_ns] + 1)};
  }

  void verify() {
    wait();
    for (std::size_t unit = 0; unit < units_; ++unit) {
      std::uint64_t count = 0;
      counters_->download(unit * counter_words, std::span(&count, 1));
      if (count == expected_) continue;
      throw WrongResult("unit {} counted {} where {} belongs", unit, count, expected_);
    }
  }

 private:
  std::size_t units_;
  std::unique_ptr<Buffer> counters_;
  std::unique_ptr<Buffer> words_;
  std::unique_ptr<Stream> stream_;
  Launcher launcher_;
  std::uint64_t expected_;
};

class PoolTimer final : public LaunchTimer {
 public:
  PoolTimer(const NestedPools& like, LaunchCost cost, SchedulerKind scheduler)
      : pool_(cpu_ids(like.cpus()), with_scheduler(like.pool().options(), scheduler)),
        device_({pool_, like.cpus()}),
        cost_(cost) {
    const auto add_stream = [&](Placement placement) {
      streams_.emplace_back(device_, pool_.cpu_count(), placement);
    };
    if (cost == LaunchCost::tasks) {
      while (streams_.size() < overlapping_streams) add_stream(Placement::anywhere);
    } else {
      add_stream(cost == LaunchCost::barrier ? Placement::together : Placement::pinned);
    }
  }

  Sample time(Seconds about) override {
    if (cost_ == LaunchCost::barrier) return streams_.front().pass_barriers(about);
    if (cost_ == LaunchCost::wake) return time_waking();
    if (cost_ == LaunchCost::tasks) return time_tasks(about);
    return time_passes(about, 1, [&] { round_trip(); });
  }

  void verify() override {
    for (CountedStream& stream : streams_) stream.verify();
  }

 private:
  void round_trip() {
    streams_.front().launch();
    streams_.front().wait();
  }

  Sample time_waking() {
    // A worker counts as asleep a moment before its CPU goes idle.
    constexpr Seconds settling = std::chrono::microseconds(200);
    while (!pool_.all_asleep()) std::this_thread::yield();
    const Seconds settled = steady_time() + settling;
    while (steady_time() < settled) relax();
    return time_passes({}, 1, [&] { round_trip(); });
  }

  Sample time_tasks(Seconds about) {
    // If each launch takes a scheduler time slice, waiting for a long batch would take seconds.
    constexpr Seconds longest_wait = std::chrono::milliseconds(10);
    const auto tasks =
        static_cast<double>(launches_per_wait_ * streams_.size() * pool_.cpu_count());
    const Sample sample = time_passes(about, tasks, [&] {
      for (std::size_t launch = 0; launch < launches_per_wait_; ++launch) {
        for (CountedStream& stream : streams_) stream.launch();
      }
      for (CountedStream& stream : streams_) stream.wait();
    });
    const double fitting = longest_wait / (sample.elapsed / (sample.work / tasks)) *
                           static_cast<double>(launches_per_wait_);
    launches_per_wait_ =
        std::clamp<std::size_t>(static_cast<std::size_t>(fitting), 1, most_launches_per_wait);
    return sample;
  }

  Pool pool_;
  Pool::CallerPin caller_pin_{pool_};
  CpuDevice device_;
  LaunchCost cost_;
  std::vector<CountedStream> streams_;
  std::size_t launches_per_wait_ = 1;
};

}  // namespace

std::unique_ptr<LaunchTimer> make_launch_timer(const NestedPools& like, LaunchCost cost,
                                               SchedulerKind scheduler) {
  return std::make_unique<PoolTimer>(like, cost, scheduler);
}

}  // namespace cubeprobe::probes
