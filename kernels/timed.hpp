// Support for kernels that time themselves: their units start together, work in pieces until a
// common deadline, and each report a Tally.
//
// Their bindings start with these:
//   outputs   a u64 array whose word 0, zero at launch, is where the units agree on their start;
//             the tallies, one per unit
//   scalars   u64: how long to run, in ns
#pragma once

#include <cstdint>

#include "lib/machine/activity.hpp"
#include "lib/runtime/devices/cpu/cpu_kernel.hpp"

namespace cubeprobe {

struct Tally {
  std::uint64_t elements = 0;
  std::uint64_t checksum = 0;  // The result of the work, for the host to check.
  std::uint64_t elapsed_ns = 0;
  std::uint64_t cpu_ns = 0;
  std::uint64_t wrong = 0;     // Elements that a check found to differ.
  std::uint64_t clock_hz = 0;  // The core's clock at the end, if the kernel measures it.
};

template <typename Record>
inline constexpr std::size_t words_in = sizeof(Record) / sizeof(std::uint64_t);

inline std::uint64_t nanoseconds(Seconds time) {
  return static_cast<std::uint64_t>(time.count() * 1e9);
}

void report(const Unit& unit, const Tally& tally);

// One unit's run. The constructor waits for the cube's other units.
class TimedRun {
 public:
  explicit TimedRun(const Unit& unit);

  // Reads the clock, and says whether there is time left.
  bool goes_on() {
    tally.elapsed_ns = nanoseconds(steady_time()) - start_ns_;
    return tally.elapsed_ns < duration_ns_;
  }
  // How much work to do before the next clock reading, as a multiple of `smallest`. Large pieces
  // hide the cost of the clock, and small ones near the deadline let the units finish together.
  [[nodiscard]] std::uint64_t next_piece(std::uint64_t smallest, std::uint64_t largest) const;
  void finish();

  Tally tally;

 private:
  const Unit& unit_;
  std::uint64_t duration_ns_;
  std::uint64_t start_ns_;
  Seconds cpu_start_ = thread_cpu_time();
};

}  // namespace cubeprobe
