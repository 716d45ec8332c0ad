#include "kernels/timed.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace cubeprobe {
namespace {

// The first unit past the barrier sets the start for all, so a late unit's delay counts as elapsed.
std::uint64_t common_start(const Unit& unit) {
  unit.sync();
  const std::uint64_t now = nanoseconds(steady_time());
  std::uint64_t start = 0;
  const std::atomic_ref agreed(unit.output<std::uint64_t>(0).front());
  return agreed.compare_exchange_strong(start, now) ? now : start;
}

}  // namespace

void report(const Unit& unit, const Tally& tally) {
  const auto words = std::bit_cast<std::array<std::uint64_t, words_in<Tally>>>(tally);
  std::ranges::copy(words,
                    unit.output<std::uint64_t>(1).subspan(unit.index() * words.size()).begin());
}

TimedRun::TimedRun(const Unit& unit)
    : unit_(unit), duration_ns_(unit.scalar<std::uint64_t>(0)), start_ns_(common_start(unit)) {}

// Aims at half of the work that the remaining time allows at the rate so far.
std::uint64_t TimedRun::next_piece(std::uint64_t smallest, std::uint64_t largest) const {
  const double allowed = static_cast<double>(tally.elements) *
                         static_cast<double>(duration_ns_ - tally.elapsed_ns) /
                         static_cast<double>(tally.elapsed_ns + 1);
  const auto piece =
      static_cast<std::uint64_t>(std::min(allowed / 2, static_cast<double>(largest)));
  return std::max(round_down(piece, smallest), smallest);
}

void TimedRun::finish() {
  tally.cpu_ns = nanoseconds(thread_cpu_time() - cpu_start_);
  report(unit_, tally);
}

}  // namespace cubeprobe
