// The least time that a kernel can take on this machine, from its cached figures.
#pragma once

#include "app/lookup.hpp"
#include "lib/report/roofline.hpp"

namespace cubeprobe::app {

// A cached figure, and the number of workers that it was measured with.
struct Limit {
  ResultId id;
  double value = 0;
  std::string unit;
  std::size_t workers = 0;
};

// What one gather of `--access random` counts for.
inline constexpr double gathered_bytes = 64;

struct Ceiling {
  Bytes working_set = 0;
  double traffic = 0;
  Limit memory;
  // Memory's rate as most programs use it: with ordinary stores, or for gathers on small pages.
  std::optional<Limit> usual;
  std::optional<Limit> compute;
  std::optional<Limit> launch;
  Roofline roofline;

  [[nodiscard]] std::optional<Roofline> usual_roofline() const;
};

std::vector<std::string> ceiling_accesses();

// `bytes` is what --bytes gives. Throws Unavailable if the cache lacks a figure that it needs.
Ceiling find_ceiling(const Lookup& lookup, const Query& query, Bytes bytes);

}  // namespace cubeprobe::app
