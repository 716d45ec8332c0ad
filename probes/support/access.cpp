#include "probes/support/access.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/format.h>

#include "kernels/reduce/sum.hpp"
#include "kernels/stream/pattern.hpp"
#include "lib/machine/placement.hpp"
#include "probes/support/result_ids.hpp"

namespace cubeprobe::probes {
namespace {

void add_variants(std::vector<LoopVariant>& variants, const Isa& isa, Stores stores, bool loads) {
  for (const unsigned streams : {2U, 1U, 4U, 8U}) {
    for (const Prefetch prefetch : {Prefetch::off, Prefetch::l1, Prefetch::l2, Prefetch::once}) {
      if (loads || prefetch == Prefetch::off) variants.push_back({isa, streams, prefetch, stores});
    }
  }
}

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
       .reference = [](float first, float) { return scale_factor * first; },
       .like = "copy"},
      {.name = "add",
       .sources = 2,
       .loop = add_loop,
       .reference = [](float first, float second) { return first + second; },
       .like = "copy"},
      {.name = "triad",
       .sources = 2,
       .loop = triad_loop,
       .scalar = scale_factor,
       .reference = [](float first, float second) { return first + scale_factor * second; },
       .like = "copy"},
      {.name = "dot",
       .sources = 2,
       .loop = dot_loop,
       .adds_up = products_add_up,
       .second = fill_weights,
       .like = "read"},
      {.name = "update",
       .sources = 1,
       .loop = scale_loop,
       .scalar = update_factor,
       .reference = [](float first, float) { return update_factor * first; },
       .in_place = true},
  };
  return accesses;
}

const std::vector<Access>& mix_accesses() {
  static const std::vector<Access> accesses{
      {.name = "3r1w",
       .sources = 2,
       .loop = mix_loop<2>,
       .reference = [](float first, float second) { return first + second; },
       .reads_destination = true},
      {.name = "2r1w",
       .sources = 1,
       .loop = mix_loop<1>,
       .reference = [](float first, float) { return first; },
       .reads_destination = true},
      {.name = "1r1w",
       .sources = 0,
       .loop = mix_loop<0>,
       .reference = [](float, float) { return written_value; },
       .reads_destination = true},
  };
  return accesses;
}

const Access& access_named(std::string_view name) {
  const std::vector<Access>& all = bandwidth_accesses();
  return all.at(
      static_cast<std::size_t>(std::ranges::find(all, name, &Access::name) - all.begin()));
}

std::vector<Isa> isas_to_search(const Request& request) {
  // 512, 256 and 128 bits on x86. Narrower targets only repeat 128 bits with older instructions.
  constexpr std::size_t most = 3;
  std::vector<Isa> isas = request.isa ? std::vector{*request.isa} : supported_isas();
  isas.resize(std::min(isas.size(), most));
  return isas;
}

std::vector<LoopVariant> loop_variants(const Access& access, std::span<const Isa> isas) {
  std::vector<LoopVariant> variants;
  for (const Isa& isa : isas) {
    if (access.stores() && !access.reads_destination && isa.has_nontemporal_stores) {
      add_variants(variants, isa, Stores::nontemporal, access.sources > 0);
    }
    add_variants(variants, isa, Stores::ordinary, true);
  }
  return variants;
}

Variant describe_loop(const LoopVariant& loop) {
  constexpr std::array prefetches{"", "/pf-l1", "/pf-l2", "/pf-nta"};
  return {
      fmt::format("{}{}/{}s{}", loop.isa.name, loop.stores == Stores::nontemporal ? "/nt" : "",
                  loop.streams, prefetches.at(static_cast<std::size_t>(loop.prefetch))),
      {std::countr_zero(static_cast<std::uint64_t>(loop.isa.target)), static_cast<int>(loop.stores),
       static_cast<int>(loop.streams), static_cast<int>(loop.prefetch)}};
}

Variant describe(const Access& access, const LoopVariant& loop) {
  if (loop.stores == Stores::libc) return {"libc/" + access.libc_routine};
  Variant variant = describe_loop(loop);
  variant.ordinary_stores =
      access.stores() && !access.reads_destination && loop.stores == Stores::ordinary;
  return variant;
}

std::vector<LoopVariant> searched_loops(const Access& access, const Request& request) {
  std::vector<LoopVariant> loops = loop_variants(access, isas_to_search(request));
  // libc picks its own instructions, so it is left out when an ISA is forced.
  if (!request.isa && !access.libc_routine.empty()) loops.push_back({.stores = Stores::libc});
  return loops;
}

LoopVariant loop_named(const Access& access, const Request& request, const std::string& name) {
  for (const LoopVariant& loop : searched_loops(access, request)) {
    if (describe(access, loop).name == name) return loop;
  }
  throw std::logic_error("no loop is called " + name);
}

std::optional<std::size_t> plain_variant_among(std::span<const LoopVariant> loops) {
  std::optional<std::size_t> last;  // Loops are listed from the widest vectors down.
  for (std::size_t at = 0; at < loops.size(); ++at) {
    if (is_plain(loops[at])) last = at;
  }
  return last;
}

bool is_plain(const LoopVariant& loop) {
  return loop.streams == 1 && loop.prefetch == Prefetch::off && loop.stores == Stores::ordinary;
}

LoopVariant fastest_loop(const Access& access, const Request& request, const Earlier& earlier) {
  return loop_named(access, request, earlier.find(bandwidth_id(access.name))->fastest.variant);
}

Description describe_access(const std::string& name, const char* legend) {
  const bool main = name == "read" || name == "write" || name == "copy" || name == "triad";
  return {.kind = ResultKind::memory_sweep,
          .subject = name == "read" ? Subject::memory_read : Subject::other,
          .table = "access",
          .roof = name == "read" ? "memory" : "",
          .legend = legend,
          .headline = main,
          .named_by_case = true};
}

}  // namespace cubeprobe::probes
