#include "kernels/compute/clock.hpp"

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

}  // namespace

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

}  // namespace cubeprobe
