// Describes a streaming kernel, and makes a case of it.
#pragma once

#include <span>

#include "kernels/stream/lanes.hpp"
#include "probes/probe.hpp"

namespace cubeprobe {

// Elements of the pattern that were read, and how often.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t times = 1;
};

// A kernel that stores has a `reference`. One that only reads has `adds_up`.
struct Access {
  std::string name;
  unsigned sources = 0;
  Loop (*loop)(const LoopVariant&) = nullptr;
  float scalar = 0;
  Reference reference = nullptr;
  // Whether what the loop returned over these ranges, summed, is right.
  bool (*adds_up)(std::uint64_t checksum, std::span<const Range> ranges) = nullptr;
  std::string libc_routine;

  [[nodiscard]] bool stores() const { return reference != nullptr; }
  [[nodiscard]] unsigned arrays() const { return sources + (stores() ? 1 : 0); }
};

// Every way to run the access on these ISAs, the likeliest first.
std::vector<LoopVariant> loop_variants(const Access& access, std::span<const Isa> isas);
// Such as "avx512/nt/4s/pf-l2". Caches store it.
std::string variant_name(const Access& access, const LoopVariant& variant);

// Searches the widest ISAs and libc, or only `forced`.
Case streaming_case(const Access& access, const std::optional<Isa>& forced);

}  // namespace cubeprobe
