#include "probes/bandwidth.hpp"

#include <algorithm>

#include "kernels/stream/pattern.hpp"

namespace cubeprobe {
namespace {

bool bits_add_up(std::uint64_t checksum, std::span<const Range> ranges) {
  std::uint64_t expected = 0;
  for (const Range& range : ranges) {
    expected += range.times * pattern_bits_sum(range.first, range.count);
  }
  return static_cast<std::uint32_t>(checksum) == static_cast<std::uint32_t>(expected);
}

}  // namespace

const std::vector<Access>& bandwidth_accesses() {
  static const std::vector<Access> accesses{
      {.name = "read", .sources = 1, .loop = read_loop, .adds_up = bits_add_up},
      {.name = "write",
       .sources = 0,
       .loop = write_loop,
       .scalar = written_value,
       .reference = [](float, float) { return written_value; },
       .libc_routine = "memset"},
      {.name = "copy",
       .sources = 1,
       .loop = copy_loop,
       .reference = [](float first, float) { return first; },
       .libc_routine = "memcpy"},
      {.name = "triad",
       .sources = 2,
       .loop = triad_loop,
       .scalar = triad_factor,
       .reference = [](float first, float second) { return first + triad_factor * second; }},
  };
  return accesses;
}

std::vector<Case> bandwidth_cases(const Request& request) {
  std::vector<Case> cases;
  for (const Access& access : bandwidth_accesses()) {
    if (std::ranges::count(request.accesses, access.name) > 0) {
      cases.push_back(streaming_case(access, request.isa));
    }
  }
  return cases;
}

}  // namespace cubeprobe
