#include "kernels/latency/ping_pong.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

namespace cubeprobe {
namespace {

using Line = std::atomic_ref<std::uint64_t>;

constexpr std::uint64_t stop_value = std::numeric_limits<std::uint64_t>::max();

// Polls without `pause`, which adds tens of ns. Sets `stalled` if the other unit is off its CPU.
std::uint64_t answer_to(const Line& line, std::uint64_t sent, bool& stalled) {
  constexpr std::uint64_t polls_before_yielding = 1U << 16U;
  for (std::uint64_t polls = 1;; ++polls) {
    const std::uint64_t found = line.load(std::memory_order_acquire);
    if (found != sent) return found;
    if (polls % polls_before_yielding != 0) continue;
    stalled = true;
    std::this_thread::yield();
  }
}

void serve(const Unit& unit, const Line& line) {
  line.store(0);
  TimedRun timed(unit);
  Tally& tally = timed.tally;
  do {
    // If both units share a CPU, each pass takes a time slice, so a stall checks the deadline.
    bool stalled = false;
    for (std::uint64_t left = timed.next_piece(8, 1024); left > 0 && !stalled; --left) {
      const std::uint64_t sent = 2 * tally.elements++ + 1;
      line.store(sent, std::memory_order_release);
      if (answer_to(line, sent, stalled) != sent + 1) ++tally.wrong;
    }
  } while (timed.goes_on());
  line.store(stop_value);
  timed.finish();
}

void spin(const Unit& unit) {
  TimedRun timed(unit);
  while (timed.goes_on()) relax();
}

void reply(const Unit& unit, const Line& line) {
  Tally tally;
  bool stalled = false;
  unit.sync();
  for (std::uint64_t sent = 0;; ++tally.elements) {
    const std::uint64_t found = answer_to(line, sent, stalled);
    if (found == stop_value) break;
    if (found != sent + 1) ++tally.wrong;
    sent = found + 1;
    line.store(sent, std::memory_order_release);
  }
  report(unit, tally);
}

}  // namespace

std::unique_ptr<Kernel> ping_pong_kernel(std::size_t server, std::size_t replier) {
  return std::make_unique<CpuKernel>(Placement::together, [=](const Unit& unit) {
    if (server == replier || std::max(server, replier) >= unit.cube_units()) {
      throw LaunchError("a ping-pong needs two different units of the cube");
    }
    const Line line(unit.output<std::uint64_t>(2).front());
    if (unit.index() == server) {
      serve(unit, line);
    } else if (unit.index() == replier) {
      reply(unit, line);
    } else {
      spin(unit);
    }
  });
}

}  // namespace cubeprobe
