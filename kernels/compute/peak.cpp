#include "kernels/compute/peak.hpp"

#include "kernels/compute/clock.hpp"

namespace cubeprobe {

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
