// The least time that a user's kernel can take on a machine, and the figures that it follows from.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "lib/report/result_id.hpp"
#include "lib/report/roofline.hpp"

namespace cubeprobe {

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
  // The kernel, as the user described it.
  std::string access;
  bool gathers = false;
  Bytes working_set = 0;
  double traffic = 0;
  std::optional<double> flops;
  std::string precision;
  std::optional<Seconds> measured_time;

  bool in_guest = false;
  bool allows_for_moves = false;  // The bound is that of the best placement that a host could give.
  Limit memory;
  // Memory's rate as most programs use it: with ordinary stores, or for gathers on small pages.
  std::optional<Limit> usual;
  std::optional<Limit> plain_loop;  // What it sustains, which is no bound.
  std::optional<Limit> compute;
  std::optional<Limit> launch;
  std::map<int, double, std::greater<>> cache_rates;  // The access's rate in each level of cache.
  Roofline roofline;

  [[nodiscard]] std::optional<Roofline> usual_roofline() const {
    if (!usual) return std::nullopt;
    return Roofline{Seconds(traffic / usual->value), roofline.compute, roofline.launch};
  }
  // Nothing where arithmetic is the limit, since plain code may be far from that peak.
  [[nodiscard]] std::optional<Seconds> likely_time() const {
    if (!plain_loop) return std::nullopt;
    const Seconds streaming(traffic / plain_loop->value);
    if (roofline.compute > streaming) return std::nullopt;
    return std::max(streaming + roofline.launch.value_or(Seconds{}), roofline.least_time());
  }
  // How much faster the bound is than the usual one, as a fraction.
  [[nodiscard]] double gain() const {
    return usual_roofline().value_or(roofline).least_time() / roofline.least_time() - 1;
  }
  // How near the measured time comes to a bound, as a fraction.
  [[nodiscard]] std::optional<double> share_of(const Roofline& bound) const {
    return measured_time ? std::optional(bound.least_time() / *measured_time) : std::nullopt;
  }
};

}  // namespace cubeprobe
