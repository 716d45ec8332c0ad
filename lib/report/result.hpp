// A result is measured or it isn't: it has a value with its doubts, or a cause with its reason.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/base/units.hpp"
#include "lib/machine/topology.hpp"
#include "lib/report/charts.hpp"
#include "lib/report/description.hpp"
#include "lib/report/doubts.hpp"
#include "lib/report/host_placement.hpp"
#include "lib/report/load.hpp"

namespace cubeprobe {

// A configuration, and the value that it sustained.
struct Point {
  std::vector<CpuId> cpus;  // One for each worker, in placement order.
  std::string variant;
  double value = 0;
  std::size_t workers = cpus.size();  // Set apart for GPUs and saved shapes, which list no CPUs.

  bool operator==(const Point&) const = default;
};

// The variant of a user's command whose figure it printed, and was not timed.
inline constexpr std::string_view printed_variant = "printed";

// Where a configuration came from.
enum class Source { search, cache, forced };
inline constexpr std::array<std::string_view, 3> source_names{"search", "cache", "forced"};

// The samples that a value was taken from.
struct Sampling {
  std::size_t count = 0;  // 0 if the value was not sampled, or its file doesn't say.
  Seconds span{};
  std::optional<double> peak;
  std::optional<double> spread;
  bool settled = false;  // The value stopped changing before the time ran out.
};

// Where the kernel put a result's memory. A share is missing if the kernel doesn't report it.
struct PageShares {
  std::optional<double> huge;
  std::optional<double> remote;  // The worst NUMA node's share of pages placed elsewhere.
};

// What a search found beside the fastest configuration.
struct Scaling {
  std::vector<Point> shapes;  // One for each worker count that was measured.
  Point saturating;
  bool saturation_reached = false;
  std::optional<Point> ordinary_stores;
  // The workers that an ordinary program should use for a streaming access, and their rate with a
  // plain loop: one stream, ordinary stores, no prefetch.
  std::optional<Point> plain_loop;
};

// What the cores did while a compute kernel ran on them.
struct CoreFigures {
  struct Rate {
    CpuId cpu = 0;  // The core's first worker.
    double value = 0;
  };

  double clock_hz = 0;  // The mean over the cores.
  std::vector<Rate> rates;

  // The operations that one core did in a cycle, if all together did `total` in a second.
  [[nodiscard]] double per_cycle(double total) const {
    return total / clock_hz / static_cast<double>(rates.size());
  }
};

// A measured result. Only `fastest` is required.
struct Figures {
  Point fastest;
  Doubts doubts;  // Those seen in this measurement. To judge by them, ask Trust.
  Source source = Source::forced;
  bool provisional = false;  // The search that chose the configuration was unreliable.
  Sampling sampling;
  std::optional<Load> load;
  // Set only in a guest, for a result that several workers took part in.
  std::optional<HostPlacement> host_placement;
  std::vector<PlacedValue> in_other_placements;
  PageShares pages;
  std::optional<Scaling> scaling;
  std::optional<double> read_ceiling;  // For a reduction: the rate of only reading.
  std::optional<double> bus_rate;      // For a memory bandwidth: the most that the bus can carry.
  bool above_bus = false;              // One of the result's memory bandwidths exceeds `bus_rate`.
  Charts charts;
  std::optional<CoreFigures> cores;

  [[nodiscard]] double value() const { return fastest.value; }
  [[nodiscard]] double peak() const { return sampling.peak.value_or(value()); }
  // Nothing if it was measured only in other placements.
  [[nodiscard]] std::optional<double> value_in(const std::optional<HostPlacement>& wanted) const {
    if (!wanted || !host_placement || are_alike(*wanted, *host_placement)) return value();
    for (const PlacedValue& other : in_other_placements) {
      if (are_alike(*wanted, other.placement)) return other.value;
    }
    return std::nullopt;
  }
  // With no search, the one configuration stands for these.
  [[nodiscard]] std::span<const Point> shapes() const {
    return scaling ? std::span(scaling->shapes) : std::span(&fastest, 1);
  }
  [[nodiscard]] const Point& saturating() const { return scaling ? scaling->saturating : fastest; }
  [[nodiscard]] bool saturation_reached() const { return scaling && scaling->saturation_reached; }
  // Each is null if it was not measured.
  [[nodiscard]] const Point* ordinary_stores() const {
    return scaling && scaling->ordinary_stores ? &*scaling->ordinary_stores : nullptr;
  }
  [[nodiscard]] const Point* plain_loop() const {
    return scaling && scaling->plain_loop ? &*scaling->plain_loop : nullptr;
  }
};

// Why a result was not measured.
enum class Cause {
  // Skipped.
  not_applicable,  // The machine lacks what it measures, such as a second NUMA node.
  withheld,        // It lacked huge pages, page placement, pinning, CPU quota or time.
  // Failed.
  refused,       // The system, a driver or another job kept memory or the device from it.
  device_error,  // The device gave an error, which may be a fault of its own.
  wrong_result,  // A kernel's output differed from the value known in advance.
};

struct NoFigure {
  Cause cause = Cause::withheld;
  std::string reason;

  [[nodiscard]] bool failed() const { return cause >= Cause::refused; }
  // Whether the cause lies outside the hardware, which may then be sound.
  [[nodiscard]] bool obstructed() const {
    return cause == Cause::withheld || cause == Cause::refused;
  }
};

// How outputs sum up a result's outcome.
enum class Status { ok, skipped, failed };
inline constexpr std::array<std::string_view, 3> status_names{"ok", "skipped", "failed"};

struct Result {
  ResultId id;
  std::string unit;
  bool higher_is_better = unit != "s";
  // Raised when this result changes its meaning. Figures of two versions can't be compared.
  unsigned version = 1;
  Description description;
  // The result depends only on its workers' own cores, so load elsewhere can't affect it.
  bool core_bound = false;
  Bytes footprint_bytes = 0;
  bool exceeds_cache = false;  // Whether the arrays were large enough to show memory's rate.
  std::variant<NoFigure, Figures> outcome;
  std::vector<std::string> warnings;

  // Exactly one of `figures` and `no_figure` is not null.
  [[nodiscard]] const Figures* figures() const { return std::get_if<Figures>(&outcome); }
  [[nodiscard]] Figures* figures() { return std::get_if<Figures>(&outcome); }
  [[nodiscard]] const NoFigure* no_figure() const { return std::get_if<NoFigure>(&outcome); }

  [[nodiscard]] bool has_cause(Cause cause) const {
    return no_figure() != nullptr && no_figure()->cause == cause;
  }
  [[nodiscard]] Status status() const {
    if (no_figure() == nullptr) return Status::ok;
    return no_figure()->failed() ? Status::failed : Status::skipped;
  }
  // Empty for a measured result.
  [[nodiscard]] std::string reason() const {
    return no_figure() == nullptr ? "" : no_figure()->reason;
  }
  [[nodiscard]] std::string name() const { return short_name(id, description); }
};

inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}
inline std::string_view name_of(Source source) {
  return source_names.at(static_cast<std::size_t>(source));
}

}  // namespace cubeprobe
