// The streaming accesses, such as read and triad, and the variants of their loops.
#pragma once

#include <optional>
#include <span>

#include "kernels/stream/segments.hpp"
#include "probes/engine/probe.hpp"

namespace cubeprobe::probes {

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
  // Whether `checksum`, the sum of the loop's results over these ranges, is right.
  bool (*adds_up)(std::uint64_t checksum, std::span<const Range> ranges) = nullptr;
  std::string libc_routine;
  Filler second = nullptr;  // Fills the second source, if it doesn't hold the pattern.
  bool in_place = false;    // The destination is an alias of the source, which the loop multiplies.
  bool reads_destination = false;  // The loop loads each element before it overwrites it.
  std::string like;                // The access whose best configurations the search tries first.

  [[nodiscard]] bool stores() const { return reference != nullptr; }
  // The loads and stores that each element takes.
  [[nodiscard]] unsigned transfers() const {
    return sources + (stores() ? 1 : 0) + (reads_destination ? 1 : 0);
  }
  [[nodiscard]] unsigned arrays() const { return sources + (stores() && !in_place ? 1 : 0); }
};

const std::vector<Access>& bandwidth_accesses();
// Reads and writes in the ratios 3:1, 2:1 and 1:1. Each store follows a load of its own line, so
// the counted bytes are memory's real traffic, whether or not the CPU fetches a line to store it.
const std::vector<Access>& mix_accesses();
// `name` must be one of `bandwidth_accesses()`.
const Access& access_named(std::string_view name);

// The ISAs worth comparing, widest first, or only the one that is forced.
std::vector<Isa> isas_to_search(const Request& request);

// Every way to run the access on these ISAs, with the likeliest winner first.
std::vector<LoopVariant> loop_variants(const Access& access, std::span<const Isa> isas);
// Names a loop like "avx512/nt/4s/pf-l2". The calibration cache stores this name.
Variant describe_loop(const LoopVariant& loop);
Variant describe(const Access& access, const LoopVariant& loop);

// The loops to search: those of the widest ISAs and libc, or only those of a forced ISA.
std::vector<LoopVariant> searched_loops(const Access& access, const Request& request);
// The searched loop with this name, such as the variant of an earlier result.
LoopVariant loop_named(const Access& access, const Request& request, const std::string& name);

// A plain loop is what a compiler emits: one stream, ordinary stores and no prefetch.
bool is_plain(const LoopVariant& loop);
// The plain loop with the narrowest vectors, which are what a compiler uses by default.
std::optional<std::size_t> plain_variant_among(std::span<const LoopVariant> loops);

// The loop that the CPU's search found fastest, for a case that builds on the access.
LoopVariant fastest_loop(const Access& access, const Request& request, const Earlier& earlier);

// Describes the result that holds an access's memory bandwidth, on any device.
Description describe_access(const std::string& name, const char* legend);

}  // namespace cubeprobe::probes
