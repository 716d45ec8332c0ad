#include "kernels/latency/ping_pong.hpp"

#include <algorithm>

#include "kernels/latency/await_line.hpp"

namespace cubeprobe {
namespace {

void serve(const Unit& unit, const PassedLine& line) {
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

void reply(const Unit& unit, const PassedLine& line) {
  Tally tally;
  bool stalled = false;
  unit.sync();
  const Seconds cpu_start = thread_cpu_time();
  for (std::uint64_t sent = 0;; ++tally.elements) {
    const std::uint64_t found = answer_to(line, sent, stalled);
    if (found == stop_value) break;
    if (found != sent + 1) ++tally.wrong;
    sent = found + 1;
    line.store(sent, std::memory_order_release);
  }
  tally.cpu_ns = nanoseconds(thread_cpu_time() - cpu_start);
  report(unit, tally);
}

}  // namespace

std::unique_ptr<Kernel> ping_pong_kernel(std::size_t server, std::size_t replier) {
  return std::make_unique<CpuKernel>(Placement::together, [=](const Unit& unit) {
    if (server == replier || std::max(server, replier) >= unit.cube_units()) {
      throw LaunchError("a ping-pong needs two different units of the cube");
    }
    const PassedLine line(unit.output<std::uint64_t>(2).front());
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
