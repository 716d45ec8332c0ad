// Finds out in some tens of microseconds how near to each other the CPUs of pairs of units are.
// Units 0 and 1 are a pair, then 2 and 3, and so on.
//
// Bindings: those of kernels/timed.hpp, then a u64 output of `witness_words` for each pair.
#pragma once

#include <memory>
#include <optional>

#include "kernels/timed.hpp"
#include "lib/runtime/pool/doorbell.hpp"

namespace cubeprobe {

// A line's address decides which slice of the last-level cache it travels through.
inline constexpr std::size_t witness_lines = 8;
inline constexpr std::size_t witness_words =
    witness_lines * false_sharing_bytes / sizeof(std::uint64_t);

std::unique_ptr<Kernel> witness_kernel();

struct PairDistance {
  Seconds latency{};         // Of a cache line, one way.
  bool shares_core = false;  // One unit's arithmetic slows the other's.
};

// From the tally of a pair's first unit. Nothing if either unit was kept off its CPU.
std::optional<PairDistance> distance_in(const Tally& tally);

}  // namespace cubeprobe
