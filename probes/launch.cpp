// The `launch` probe: what the runtime itself costs, under each scheduler.
#include <thread>

#include "kernels/launch/counting.hpp"
#include "lib/core/error.hpp"
#include "probes/passes/passes.hpp"
#include "probes/probe.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

constexpr std::uint64_t barriers_per_launch = 1000;
constexpr std::size_t overlapping_streams = 4;
constexpr std::size_t launches_per_wait = 32;

PoolOptions with_scheduler(PoolOptions options, SchedulerKind scheduler) {
  options.scheduler = scheduler;
  return options;
}

// A stream whose every launch adds `step` to a counter for each unit.
class Counted {
 public:
  Counted(Device& device, const Kernel& kernel, std::size_t units, std::uint64_t step)
      : units_(units),
        step_(step),
        counters_(device.allocate(units * false_sharing_bytes, std::nullopt)),
        stream_(device.open_stream()),
        launcher_(*stream_) {
    launcher_.output(array_of<std::uint64_t>(*counters_, 0, units * counter_words)).scalar(step);
    launcher_.launch(kernel, one_cube_of(units));
  }

  void launch() {
    launcher_.launch_unchecked();
    ++launches_;
  }
  void wait() { stream_->wait(); }

  void verify() {
    wait();
    for (std::size_t unit = 0; unit < units_; ++unit) {
      std::uint64_t count = 0;
      counters_->download(unit * counter_words, std::span(&count, 1));
      if (count == launches_ * step_) continue;
      throw WrongResult("unit {} counted {} where {} belongs", unit, count, launches_ * step_);
    }
  }

 private:
  std::size_t units_;
  std::uint64_t step_;
  std::uint64_t launches_ = 1;
  std::unique_ptr<Buffer> counters_;
  std::unique_ptr<Stream> stream_;
  Launcher launcher_;
};

// A pool of its own, on the CPUs of the sweep's, whose workers sleep meanwhile.
struct Runtime {
  Runtime(const NestedPools& like, SchedulerKind scheduler)
      : pool(cpu_ids(like.cpus()), with_scheduler(like.pool().options(), scheduler)),
        device({pool, like.cpus()}) {}

  void round_trip() {
    streams.front().launch();
    streams.front().wait();
  }
  void verify() {
    for (Counted& stream : streams) stream.verify();
  }

  Pool pool;
  Pool::Seat seat{pool};
  CpuDevice device;
  std::vector<Counted> streams;
};

Sample time_round_trips(Runtime& runtime, Seconds about) {
  return time_passes(about, 1, [&] { runtime.round_trip(); });
}

Sample time_barriers(Runtime& runtime, Seconds about) {
  return time_passes(about, barriers_per_launch, [&] { runtime.round_trip(); });
}

Sample time_waking(Runtime& runtime, Seconds about) {
  // A worker counts as asleep a moment before its CPU goes idle.
  constexpr Seconds settling = std::chrono::microseconds(200);
  const Seconds end = steady_time() + about;
  Sample sample;
  do {
    while (!runtime.pool.all_asleep()) std::this_thread::yield();
    const Seconds settled = steady_time() + settling;
    while (steady_time() < settled) relax();
    const Seconds start = steady_time();
    runtime.round_trip();
    sample.elapsed += steady_time() - start;
    ++sample.work;
  } while (steady_time() < end);
  return sample;
}

Sample time_tasks(Runtime& runtime, Seconds about) {
  const std::size_t tasks = launches_per_wait * runtime.streams.size() * runtime.pool.cpu_count();
  return time_passes(about, static_cast<double>(tasks), [&] {
    for (std::size_t launch = 0; launch < launches_per_wait; ++launch) {
      for (Counted& stream : runtime.streams) stream.launch();
    }
    for (Counted& stream : runtime.streams) stream.wait();
  });
}

struct Cost {
  const char* name;
  const char* unit;
  Sample (*time)(Runtime&, Seconds);
  Placement placement;
  std::size_t streams;
  std::size_t least_workers;
};

constexpr std::array costs{
    Cost{"round-trip", "s", time_round_trips, Placement::pinned, 1, 1},
    Cost{"barrier", "s", time_barriers, Placement::together, 1, 2},
    Cost{"wake", "s", time_waking, Placement::pinned, 1, 2},
    Cost{"tasks", "task/s", time_tasks, Placement::anywhere, overlapping_streams, 1},
};

Subject open_cost(const Workbench& bench, const Cost& cost, SchedulerKind scheduler) {
  const auto runtime = std::make_shared<Runtime>(bench.pools(), scheduler);
  const bool barriers = cost.placement == Placement::together;
  const auto kernel = barriers ? barrier_kernel() : count_kernel(cost.placement);
  for (std::size_t stream = 0; stream < cost.streams; ++stream) {
    runtime->streams.emplace_back(runtime->device, *kernel, runtime->pool.cpu_count(),
                                  barriers ? barriers_per_launch : 1);
  }
  const auto run = [runtime, &cost](Seconds about) {
    runtime->round_trip();  // It wakes the workers.
    const Sample sample = cost.time(*runtime, about);
    runtime->verify();
    return sample;
  };
  Candidate only{run, [runtime] { runtime->verify(); }};
  return {{{std::string(name_of(scheduler)), {0}}},
          [only = std::move(only)](Choice) { return only; }};
}

}  // namespace

std::vector<Case> launch_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const Cost& cost : costs) {
    for (std::size_t kind = 0; kind < scheduler_names.size(); ++kind) {
      const auto scheduler = static_cast<SchedulerKind>(kind);
      cases.push_back({.name = fmt::format("{}-{}", cost.name, name_of(scheduler)),
                       .unit = cost.unit,
                       .open = [&cost, scheduler](
                                   Workbench& bench) { return open_cost(bench, cost, scheduler); },
                       .effort = 0.5,
                       .workers = scope.workers,
                       .has_variants = false});
      if (scope.workers < cost.least_workers) cases.back().skip_reason = "it needs two workers";
    }
  }
  return cases;
}

}  // namespace cubeprobe
