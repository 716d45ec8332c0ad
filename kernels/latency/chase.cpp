#include "kernels/latency/chase.hpp"

#include <bit>

namespace cubeprobe {
namespace {

std::span<std::uint64_t> lines_of(const Unit& unit, const Cycle& cycle) {
  const auto words = unit.output<std::uint64_t>(2);
  if (cycle.first_word + (cycle.lines - 1) * words_per_line >= words.size()) {
    throw LaunchError("a cycle leaves its array");
  }
  return words;
}

}  // namespace

std::unique_ptr<Kernel> link_kernel(const Cycle& cycle) {
  return std::make_unique<CpuKernel>(Placement::pinned, [cycle](const Unit& unit) {
    const auto words = lines_of(unit, cycle);
    std::uint64_t at = cycle.word_at(0);
    for (std::uint64_t step = 1; step <= cycle.lines; ++step) {
      const std::uint64_t next = cycle.word_at(step);
      words[at] = std::bit_cast<std::uintptr_t>(&words[next]);
      at = next;
    }
  });
}

std::unique_ptr<Kernel> warm_up_kernel(const Cycle& cycle, std::uint64_t steps) {
  return std::make_unique<CpuKernel>(Placement::pinned, [cycle, steps](const Unit& unit) {
    const auto words = lines_of(unit, cycle);
    std::uint64_t step =
        (unit.scalar<std::uint64_t>(1) + round_up(steps, cycle.lines) - steps) % cycle.lines;
    Tally tally;
    // Addresses are computed in batches; computing each in turn would keep few loads in flight.
    std::array<std::uint64_t, 64> batch{};
    while (tally.elements < steps) {
      const auto places = std::span(batch).first(std::min(batch.size(), steps - tally.elements));
      for (std::uint64_t& place : places) {
        place = cycle.word_at(step);
        if (++step == cycle.lines) step = 0;
      }
      for (const std::uint64_t place : places) tally.checksum += words[place];
      tally.elements += places.size();
    }
    report(unit, tally);
  });
}

void chase(const Unit& unit, std::size_t output) {
  constexpr std::uint64_t smallest_piece = 64;
  constexpr std::uint64_t largest_piece = 65536;
  const auto words = unit.output<std::uint64_t>(output);
  const auto first = unit.scalar<std::uint64_t>(1);
  if (first >= words.size()) throw LaunchError("a chase starts outside its array");
  const std::uint64_t* at = &words[first];
  TimedRun timed(unit);
  do {
    const std::uint64_t piece = timed.next_piece(smallest_piece, largest_piece);
    for (std::uint64_t step = 0; step < piece; ++step) {
      at = std::bit_cast<const std::uint64_t*>(*at);
    }
    timed.tally.elements += piece;
    // Store this before reading the clock, so that the last loads can't move past the reading.
    timed.tally.checksum = static_cast<std::uint64_t>(at - words.data());
  } while (timed.goes_on());
  timed.finish();
}

std::unique_ptr<Kernel> chase_kernel() {
  return std::make_unique<CpuKernel>(Placement::together, [](const Unit& unit) { chase(unit, 2); });
}

}  // namespace cubeprobe
