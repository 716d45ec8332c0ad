#include "kernels/counting/counting.hpp"

#include <atomic>

#include "kernels/timed.hpp"

namespace cubeprobe {
namespace {

std::uint64_t& counter_of(const Unit& unit) {
  return unit.output<std::uint64_t>(0)[unit.index() * counter_words];
}

}  // namespace

std::unique_ptr<Kernel> count_kernel(Placement placement) {
  return std::make_unique<CpuKernel>(placement, [](const Unit& unit) { ++counter_of(unit); });
}

std::unique_ptr<Kernel> barrier_kernel() {
  return std::make_unique<CpuKernel>(Placement::together, [](const Unit& unit) {
    const auto words = unit.output<std::uint64_t>(1);
    const std::atomic_ref barriers(words[BarrierWords::barriers]);
    const bool timekeeper = unit.index() == 0;
    unit.sync();
    const Seconds start = steady_time();
    const auto elapsed_ns = [&] { return nanoseconds(steady_time() - start); };
    std::uint64_t passed = 0;
    for (; passed < barriers.load(std::memory_order_relaxed); ++passed) {
      // Reading the clock takes a good part of a barrier's time. No unit can get beyond the next
      // barrier without the timekeeper, so all of them see the new number in time.
      const bool due = passed < 16 || passed % 16 == 0;
      if (timekeeper && due && elapsed_ns() >= words[BarrierWords::duration_ns]) {
        barriers.store(passed + 1, std::memory_order_relaxed);
      }
      unit.sync();
    }
    if (timekeeper) words[BarrierWords::elapsed_ns] = elapsed_ns();
    counter_of(unit) += passed;
  });
}

}  // namespace cubeprobe
