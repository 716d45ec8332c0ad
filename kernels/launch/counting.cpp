#include "kernels/launch/counting.hpp"

#include "lib/devices/cpu/cpu_kernel.hpp"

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
    std::uint64_t& counter = counter_of(unit);
    for (auto left = unit.scalar<std::uint64_t>(0); left > 0; --left) {
      unit.sync();
      ++counter;
    }
  });
}

}  // namespace cubeprobe
