#include "probes/streaming/access.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/format.h>

#include "probes/streaming/rig.hpp"

namespace cubeprobe {
namespace {

// 512, 256 and 128 bits on x86. Narrower targets only repeat the last with older instructions.
constexpr std::size_t isas_searched = 3;

Variant describe(const Access& access, const LoopVariant& loop) {
  Variant variant{.name = variant_name(access, loop),
                  .ordinary_stores = access.stores() && loop.stores == Stores::ordinary};
  if (loop.stores != Stores::libc) {
    variant.traits = {std::countr_zero(static_cast<std::uint64_t>(loop.isa.target)),
                      static_cast<int>(loop.stores), static_cast<int>(loop.streams),
                      static_cast<int>(loop.prefetch)};
  }
  return variant;
}

void add_variants(std::vector<LoopVariant>& variants, const Isa& isa, Stores stores, bool loads) {
  for (const unsigned streams : {2U, 1U, 4U, 8U}) {
    for (const Prefetch prefetch : {Prefetch::off, Prefetch::l1, Prefetch::l2, Prefetch::once}) {
      if (loads || prefetch == Prefetch::off) variants.push_back({isa, streams, prefetch, stores});
    }
  }
}

}  // namespace

std::vector<LoopVariant> loop_variants(const Access& access, std::span<const Isa> isas) {
  std::vector<LoopVariant> variants;
  for (const Isa& isa : isas) {
    if (access.stores() && isa.has_nontemporal_stores) {
      add_variants(variants, isa, Stores::nontemporal, access.sources > 0);
    }
    add_variants(variants, isa, Stores::ordinary, true);
  }
  return variants;
}

std::string variant_name(const Access& access, const LoopVariant& variant) {
  if (variant.stores == Stores::libc) return "libc/" + access.libc_routine;
  constexpr std::array prefetches{"", "/pf-l1", "/pf-l2", "/pf-nta"};
  return fmt::format("{}{}/{}s{}", variant.isa.name,
                     variant.stores == Stores::nontemporal ? "/nt" : "", variant.streams,
                     prefetches.at(static_cast<std::size_t>(variant.prefetch)));
}

Case streaming_case(const Access& access, const std::optional<Isa>& forced) {
  std::vector<Isa> isas = forced ? std::vector{*forced} : supported_isas();
  isas.resize(std::min(isas.size(), isas_searched));
  std::vector<LoopVariant> loops = loop_variants(access, isas);
  // libc picks its own instructions.
  if (!forced && !access.libc_routine.empty()) loops.push_back({.stores = Stores::libc});

  const auto open = [access, loops](Arena& arena, const Layout& layout) {
    const auto rig = std::make_shared<Rig>(arena, layout, access);
    Subject subject;
    for (const LoopVariant& loop : loops) subject.variants.push_back(describe(access, loop));
    subject.candidate = [rig, loops](Choice choice) {
      return rig->candidate(choice.workers, loops.at(choice.variant));
    };
    return subject;
  };
  return {access.name, "B/s", access.arrays(), open};
}

}  // namespace cubeprobe
