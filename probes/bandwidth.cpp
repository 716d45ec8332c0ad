#include "probes/bandwidth.hpp"

#include <algorithm>

#include "kernels/reduce/sum.hpp"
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

bool products_add_up(std::uint64_t checksum, std::span<const Range> ranges) {
  std::uint64_t expected = 0;
  for (const Range& range : ranges) {
    expected += range.times * static_cast<std::uint64_t>(pattern_dot(range.first, range.count));
  }
  return checksum == expected;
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
      {.name = "scale",
       .sources = 1,
       .loop = scale_loop,
       .scalar = scale_factor,
       .reference = [](float first, float) { return scale_factor * first; }},
      {.name = "add",
       .sources = 2,
       .loop = add_loop,
       .reference = [](float first, float second) { return first + second; }},
      {.name = "triad",
       .sources = 2,
       .loop = triad_loop,
       .scalar = scale_factor,
       .reference = [](float first, float second) { return first + scale_factor * second; }},
      {.name = "dot",
       .sources = 2,
       .loop = dot_loop,
       .adds_up = products_add_up,
       .second = fill_weights},
      {.name = "update",
       .sources = 1,
       .loop = scale_loop,
       .scalar = update_factor,
       .reference = [](float first, float) { return update_factor * first; },
       .in_place = true},
  };
  return accesses;
}

const Access& access_named(std::string_view name) {
  const std::vector<Access>& all = bandwidth_accesses();
  return all.at(
      static_cast<std::size_t>(std::ranges::find(all, name, &Access::name) - all.begin()));
}

void build_on_read(Case& what, const Request& request,
                   std::function<Survey(Workbench&, const LoopVariant&)> open) {
  what.builds_on = "read";
  what.complete = [request, open = std::move(open)](Case& filled, const Earlier& earlier) {
    const LoopVariant variant = loop_named(access_named("read"), request, earlier.basis.variant);
    filled.survey = [open, variant](Workbench& bench) { return open(bench, variant); };
  };
}

std::vector<Case> bandwidth_cases(const Scope& scope) {
  std::vector<Case> cases;
  for (const Access& access : bandwidth_accesses()) {
    if (std::ranges::count(scope.request.accesses, access.name) > 0) {
      cases.push_back(streaming_case(access, scope));
    }
  }
  return cases;
}

}  // namespace cubeprobe
