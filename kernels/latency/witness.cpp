#include "kernels/latency/witness.hpp"

#include <algorithm>
#include <array>

#include "kernels/latency/await_line.hpp"

namespace cubeprobe {
namespace {

constexpr std::uint64_t trips_per_line = 8;
// In even turns the second unit rests while the first multiplies. In odd turns both multiply.
constexpr std::uint64_t multiplying_turns = 10;

// Keeps the core's multipliers full, so that it takes twice as long beside another thread's.
void multiply(std::uint64_t rounds) {
  std::array<std::uint64_t, 10> chains{};
  chains.fill(rounds | 1U);
  for (; rounds > 0; --rounds) {
#pragma GCC unroll 10
    for (std::uint64_t& chain : chains) {
      chain *= chain;
      asm volatile("" : "+r"(chain));
    }
  }
}

template <typename Work>
Seconds time_of(Work work) {
  const Seconds start = steady_time();
  work();
  return steady_time() - start;
}

template <std::size_t Count>
Seconds median_of(std::array<Seconds, Count> times) {
  std::ranges::sort(times);
  return times[Count / 2];
}

// One unit's end of its pair's lines. Each message is answered with the next number.
class PairLines {
 public:
  explicit PairLines(const Unit& unit)
      : words_(unit.output<std::uint64_t>(2).subspan(unit.index() / 2 * witness_words,
                                                     witness_words)) {}

  void set_all(std::uint64_t value) const {
    for (std::size_t at = 0; at < witness_lines; ++at) line(at).store(value);
  }
  // Does nothing once the other unit has stalled, since each message could then take a time slice.
  void send(std::size_t at) {
    if (stalled) return;
    line(at).store(++last_.at(at), std::memory_order_release);
    receive(at, [] {});
  }
  template <typename Meanwhile>
  void answer(std::size_t at, Meanwhile meanwhile) {
    if (receive(at, meanwhile)) line(at).store(++last_.at(at), std::memory_order_release);
  }

  bool stalled = false;
  std::uint64_t wrong = 0;

 private:
  [[nodiscard]] PassedLine line(std::size_t at) const {
    return PassedLine(words_[at * witness_words / witness_lines]);
  }
  template <typename Meanwhile>
  bool receive(std::size_t at, Meanwhile meanwhile) {
    const std::uint64_t found = answer_to(line(at), last_.at(at), stalled, meanwhile);
    if (found == stop_value) return false;
    if (found != last_.at(at) + 1) ++wrong;
    last_.at(at) = found;
    return true;
  }

  std::span<std::uint64_t> words_;
  std::array<std::uint64_t, witness_lines> last_{};
};

// The tally has the transfers and the time of the median line, and a checksum of 1 for a shared
// core.
Tally measure_pair(PairLines& lines) {
  constexpr std::uint64_t multiplied_rounds = 500;
  constexpr double shared_slowdown = 1.4;
  std::array<Seconds, witness_lines> line_times{};
  for (std::size_t at = 0; at < witness_lines; ++at) {
    lines.send(at);  // The first trip may find the line in memory, or the other unit still waking.
    line_times.at(at) = time_of([&] {
      for (std::uint64_t trip = 0; trip < trips_per_line; ++trip) lines.send(at);
    });
  }
  std::array<std::array<Seconds, multiplying_turns / 2>, 2> turn_times{};
  for (std::uint64_t turn = 0; turn < multiplying_turns; ++turn) {
    turn_times.at(turn % 2).at(turn / 2) = time_of([] { multiply(multiplied_rounds); });
    lines.send(0);
  }
  lines.set_all(stop_value);
  const bool shared = median_of(turn_times[1]) > median_of(turn_times[0]) * shared_slowdown;
  return {.elements = lines.stalled ? 0 : 2 * trips_per_line,
          .checksum = shared ? 1U : 0U,
          .elapsed_ns = nanoseconds(median_of(line_times)),
          .wrong = lines.wrong};
}

Tally answer_pair(PairLines& lines) {
  for (std::size_t at = 0; at < witness_lines; ++at) {
    for (std::uint64_t trip = 0; trip <= trips_per_line; ++trip) lines.answer(at, [] {});
  }
  for (std::uint64_t turn = 0; turn < multiplying_turns; turn += 2) {
    lines.answer(0, [] { relax(); });
    lines.answer(0, [] { multiply(32); });
  }
  return {.wrong = lines.wrong};
}

}  // namespace

std::unique_ptr<Kernel> witness_kernel() {
  return std::make_unique<CpuKernel>(Placement::together, [](const Unit& unit) {
    if (unit.cube_units() % 2 != 0) throw LaunchError("a witness needs an even number of units");
    const bool first = unit.index() % 2 == 0;
    PairLines lines(unit);
    if (first) lines.set_all(0);
    unit.sync();
    report(unit, first ? measure_pair(lines) : answer_pair(lines));
  });
}

std::optional<PairDistance> distance_in(const Tally& tally) {
  if (tally.elements == 0 || tally.elapsed_ns == 0) return std::nullopt;
  return PairDistance{
      Seconds(std::chrono::nanoseconds(tally.elapsed_ns)) / static_cast<double>(tally.elements),
      tally.checksum == 1};
}

}  // namespace cubeprobe
