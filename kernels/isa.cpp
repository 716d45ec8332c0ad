#include "kernels/isa.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "kernels/highway.hpp"
#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

// Only this header gives the version in Highway 1.0.3.
#include <hwy/highway.h>

namespace cubeprobe {
namespace {

// Translates Highway's target names to the usual ones, such as "avx3" to "avx512".
std::string common_name(std::string_view highway_name) {
  const std::string name = lower_case(trim(highway_name));
  if (name.starts_with("avx3") || name == "avx10_2") return "avx512";
  if (name.starts_with("neon")) return "neon";
  return name == "emu128" ? "scalar" : name;
}

}  // namespace

Isa isa_of(std::int64_t target) {
  return {common_name(hwy::TargetName(target)), target, streams_past_cache(target)};
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const Isa isa = isa_of(target);
    if (std::ranges::count(isas, isa.name, &Isa::name) == 0) isas.push_back(isa);
  }
  return isas;
}

std::string isa_name(std::string_view text) {
  const std::vector<std::string> known(isa_names.begin(), isa_names.end());
  return pick_name(common_name(text), known, "ISA");
}

Isa find_isa(std::string_view name) {
  const std::string wanted = isa_name(name);
  std::vector<std::string> offered;
  for (const Isa& isa : supported_isas()) {
    if (isa.name == wanted) return isa;
    offered.push_back(isa.name);
  }
#ifdef HWY_SSE2
  // Where no loop was compiled for SSE4, it stands for the code that such a CPU runs.
  if (wanted == "sse4" && (hwy::SupportedTargets() & HWY_SSE4) != 0) return isa_of(HWY_SSE2);
#endif
  throw Unavailable("this CPU and build have no {}; they have {}", wanted,
                    fmt::join(offered, ", "));
}

std::string highway_version() {
  return fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH);
}

}  // namespace cubeprobe
