// Prints the seconds that an empty launch takes on the given CPUs, with a thread pinned to each.
// Usage: launch_peers openmp|tbb|line|queue CPU...
//
// The last two are no launch. `line` is a cache line's way from the first CPU to the second and
// back. `queue` is the least that a queue adds: it goes out in a ring, and back in a counter.
#include <array>
#include <atomic>
#include <map>
#include <stdexcept>
#include <thread>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include <fmt/format.h>

#include "lib/machine/affinity.hpp"
#include "lib/runtime/pool/doorbell.hpp"
#include "timing.hpp"

namespace cubeprobe {
namespace {

constexpr Seconds span(0.25);
constexpr unsigned batch = 1000;

struct alignas(false_sharing_bytes) Counter {
  std::uint64_t value = 0;
};

void pin_to(CpuId cpu) {
  if (const auto error = set_thread_affinity(std::span(&cpu, 1))) throw std::system_error(error);
}

double time_openmp(const std::vector<CpuId>& cpus) {
  static thread_local Counter runs;
  const auto threads = static_cast<int>(cpus.size());
  std::atomic<std::size_t> next = 0;
#pragma omp parallel num_threads(threads)
  pin_to(cpus.at(next++));
  return seconds_each(span, batch, [threads] {
#pragma omp parallel num_threads(threads)
    ++runs.value;
  });
}

class Pinner : public tbb::task_scheduler_observer {
 public:
  Pinner(tbb::task_arena& arena, const std::vector<CpuId>& cpus)
      : tbb::task_scheduler_observer(arena), cpus_(cpus) {
    observe(true);
  }
  ~Pinner() override { observe(false); }

  void on_scheduler_entry(bool /*is_worker*/) override {
    pin_to(cpus_.at(static_cast<std::size_t>(tbb::this_task_arena::current_thread_index())));
  }

 private:
  const std::vector<CpuId>& cpus_;
};

// It may run every index on the caller, so its time need not include another CPU at all.
double time_tbb(const std::vector<CpuId>& cpus) {
  tbb::task_arena arena(static_cast<int>(cpus.size()));
  const Pinner pinner(arena, cpus);
  std::vector<Counter> runs(cpus.size());
  return arena.execute([&] {
    return seconds_each(span, batch, [&] {
      tbb::parallel_for(
          std::size_t{0}, cpus.size(), [&](std::size_t unit) { ++runs[unit].value; },
          tbb::static_partitioner());
    });
  });
}

double time_line(const std::vector<CpuId>& cpus) {
  enum class Turn { first, second, end };
  alignas(false_sharing_bytes) static std::atomic<Turn> turn = Turn::first;
  const std::jthread second([cpu = cpus.at(1)] {
    pin_to(cpu);
    for (Turn now{}; (now = turn.load(std::memory_order_acquire)) != Turn::end;) {
      if (now == Turn::second) turn.store(Turn::first, std::memory_order_release);
    }
  });
  pin_to(cpus.front());
  const double seconds = seconds_each(span, batch, [] {
    turn.store(Turn::second, std::memory_order_release);
    while (turn.load(std::memory_order_acquire) != Turn::first) {
    }
  });
  turn.store(Turn::end);
  return seconds;
}

double time_queue(const std::vector<CpuId>& cpus) {
  struct alignas(false_sharing_bytes) Line {
    std::atomic<std::uint64_t> number;
  };
  static std::array<Line, 256> ring;
  static Line finished;
  const std::jthread second([cpu = cpus.at(1)](const std::stop_token& stop) {
    pin_to(cpu);
    for (std::uint64_t next = 1; !stop.stop_requested();) {
      if (ring.at(next % ring.size()).number.load(std::memory_order_acquire) == next) {
        finished.number.store(next++, std::memory_order_release);
      }
    }
  });
  pin_to(cpus.front());
  std::uint64_t sent = 0;
  return seconds_each(span, batch, [&] {
    ++sent;
    ring.at(sent % ring.size()).number.store(sent, std::memory_order_release);
    while (finished.number.load(std::memory_order_acquire) != sent) {
    }
  });
}

void time_launch(const std::vector<std::string>& arguments) {
  const std::string& peer = arguments.at(0);
  std::vector<CpuId> cpus;
  for (const std::string& cpu : std::span(arguments).subspan(1))
    cpus.push_back(static_cast<CpuId>(std::stoul(cpu)));
  const std::map<std::string, double (*)(const std::vector<CpuId>&)> peers{
      {"openmp", time_openmp}, {"tbb", time_tbb}, {"line", time_line}, {"queue", time_queue}};
  fmt::print("{}\n", peers.at(peer)(cpus));
}

}  // namespace
}  // namespace cubeprobe

int main(int argc, char** argv) {
  return cubeprobe::run_peer(argc, argv, cubeprobe::time_launch);
}
