// The SIMD targets that this binary holds and this CPU can run.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cubeprobe {

inline constexpr std::array<std::string_view, 7> isa_names{"avx512", "avx2", "sse4",  "sse2",
                                                           "sve",    "neon", "scalar"};

struct Isa {
  std::string name;         // "avx512", "avx2", "neon", ...
  std::int64_t target = 0;  // Highway's bit for it.
  bool has_nontemporal_stores = false;
};

// A target that only extends another, such as AVX3_DL, gets the name of its base.
Isa isa_of(std::int64_t target);
// Widest first.
std::vector<Isa> supported_isas();
// The canonical spelling of an ISA's name. Throws UsageError for an unknown name.
std::string isa_name(std::string_view text);
// The code that runs when this ISA is asked for, which for "sse4" may be SSE2's.
// Throws UsageError for an unknown name, and Unavailable for an ISA that can't run here.
Isa find_isa(std::string_view name);

std::string highway_version();

}  // namespace cubeprobe
