#include "kernels/compute/peak.hpp"

#include <algorithm>
#include <cstdint>

#include "lib/machine/activity.hpp"

namespace cubeprobe {
namespace {

Seconds time_additions(std::uint64_t count) {
  // The step is hidden in a register, because some cores add a constant in no time at all.
  std::uint64_t step = 1;
  std::uint64_t sum = 0;
  const Seconds start = steady_time();
  asm volatile("" : "+r"(step), "+r"(sum) : : "memory");
#pragma GCC unroll 32
  for (std::uint64_t done = 0; done < count; ++done) {
    sum += step;
    asm volatile("" : "+r"(sum));
  }
  asm volatile("" : : "r"(sum) : "memory");
  return steady_time() - start;
}

// The calling core's clock in Hz, without the performance counters that guests and most users can't
// read. It times about 15 µs of dependent additions, which take one cycle each on every x86-64 and
// AArch64 core. A core needs far longer than that to change its clock, so straight after a loop
// this gives the clock at which the loop ran.
double measure_clock() {
  constexpr std::uint64_t additions = 16384;
  // An interrupt only ever adds time, so the quickest of a few tries is the true one.
  Seconds chain = Seconds::max();
  Seconds overhead = Seconds::max();
  for (int tries = 0; tries < 3; ++tries) {
    chain = std::min(chain, time_additions(additions));
    overhead = std::min(overhead, time_additions(0));
  }
  return chain > overhead ? additions / (chain - overhead).count() : 0;
}

}  // namespace

ChainOperands peak_operands(ElementType type) {
  // An f16 holds whole numbers exactly only from -2048 to 2048.
  const bool tight = type == ElementType::f16;
  return {.a = tight ? 1 : 3, .b = tight ? 1 : -1, .start = -2040, .steps = 4000};
}

double chains_total(const Chains& chains, const ChainOperands& operands) {
  const double added =
      static_cast<double>(operands.steps * chains.products) * operands.a * operands.b;
  double total = 0;
  for (std::size_t chain = 0; chain < chains.count; ++chain) {
    for (std::size_t lane = 0; lane < chains.lanes; ++lane) {
      total += operands.start + static_cast<double>(chain + lane) + added;
    }
  }
  return total;
}

double chains_operations(const Chains& chains, const ChainOperands& operands) {
  return static_cast<double>(2 * chains.products * chains.lanes * chains.count * operands.steps);
}

std::unique_ptr<Kernel> peak_kernel(const Chains& chains, const ChainOperands& operands) {
  return std::make_unique<CpuKernel>(
      Placement::together,
      [loop = chains.loop, operands, total = chains_total(chains, operands)](const Unit& unit) {
        TimedRun timed(unit);
        do {
          const std::uint64_t piece = timed.next_piece(1, 16);
          for (std::uint64_t run = 0; run < piece; ++run) {
            if (loop(operands) != total) ++timed.tally.wrong;
          }
          timed.tally.elements += piece;
        } while (timed.goes_on());
        timed.tally.clock_hz = static_cast<std::uint64_t>(measure_clock());
        timed.finish();
      });
}

}  // namespace cubeprobe
