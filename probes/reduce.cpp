#include "probes/reduce.hpp"

#include "kernels/reduce/sum.hpp"
#include "kernels/stream/pattern.hpp"

namespace cubeprobe {
namespace {

bool values_add_up(std::uint64_t checksum, std::span<const Range> ranges) {
  std::uint64_t expected = 0;
  for (const Range& range : ranges) expected += range.times * pattern_sum(range.first, range.count);
  return checksum == expected;
}

}  // namespace

Access sum_access() {
  return {.name = "sum", .sources = 1, .loop = sum_loop, .adds_up = values_add_up};
}

std::vector<Case> reduce_cases(const Request& request) {
  return {streaming_case(sum_access(), request.isa)};
}

}  // namespace cubeprobe
