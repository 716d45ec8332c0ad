#include "kernels/latency/volley.hpp"

#include <atomic>
#include <limits>
#include <thread>

namespace cubeprobe {
namespace {

using Line = std::atomic_ref<std::uint64_t>;

constexpr std::uint64_t game_over = std::numeric_limits<std::uint64_t>::max();

// With no pause, which would add tens of nanoseconds.
std::uint64_t answer_to(const Line& line, std::uint64_t sent) {
  constexpr std::uint64_t patience = 1U << 16U;  // Then the other must be off its CPU.
  for (std::uint64_t polls = 1;; ++polls) {
    const std::uint64_t found = line.load(std::memory_order_acquire);
    if (found != sent) return found;
    if (polls % patience == 0) std::this_thread::yield();
  }
}

void serve(const Unit& unit, const Line& line) {
  line.store(0);
  Stint stint(unit);
  Tally& tally = stint.tally;
  do {
    for (std::uint64_t left = stint.next_piece(8, 1024); left > 0; --left) {
      const std::uint64_t sent = 2 * tally.elements++ + 1;
      line.store(sent, std::memory_order_release);
      if (answer_to(line, sent) != sent + 1) ++tally.wrong;
    }
  } while (stint.goes_on());
  line.store(game_over);
  stint.finish();
}

void reply(const Unit& unit, const Line& line) {
  Tally tally;
  unit.sync();
  for (std::uint64_t sent = 0;; ++tally.elements) {
    const std::uint64_t found = answer_to(line, sent);
    if (found == game_over) break;
    if (found != sent + 1) ++tally.wrong;
    sent = found + 1;
    line.store(sent, std::memory_order_release);
  }
  report(unit, tally);
}

}  // namespace

std::unique_ptr<Kernel> volley_kernel() {
  return std::make_unique<CpuKernel>(Placement::together, [](const Unit& unit) {
    if (unit.cube_units() != 2) throw LaunchError("a volley takes two units");
    const Line line(unit.output<std::uint64_t>(2).front());
    unit.index() == 0 ? serve(unit, line) : reply(unit, line);
  });
}

}  // namespace cubeprobe
