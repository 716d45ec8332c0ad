// The report: everything that a sweep found, and the only input of the code after the engine.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lib/machine/conditions.hpp"
#include "lib/machine/gpu_facts.hpp"
#include "lib/machine/gpu_status.hpp"
#include "lib/machine/machine.hpp"
#include "lib/machine/platform.hpp"
#include "lib/report/charts.hpp"
#include "lib/report/description.hpp"
#include "lib/report/load.hpp"

namespace cubeprobe {

inline constexpr int report_schema_version = 1;
// Raised only if a change makes all new figures incomparable with old ones. See Result::version.
inline constexpr int method_version = 1;

enum class Status { ok, skipped, failed };
enum class Failure {
  wrong_result,  // A kernel's output differed from the value known in advance.
  unavailable,   // A device, memory or a driver's service was not available.
};
enum class Source { search, cache, forced };

// A configuration, and the rate that it sustained.
struct Point {
  std::vector<CpuId> cpus;  // One for each worker, in placement order.
  std::string variant;
  double value = 0;
  std::size_t workers = cpus.size();  // Set apart for GPUs and saved shapes, which list no CPUs.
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

// The measurements of a result whose status is `ok`.
struct Figures {
  Source source = Source::search;
  Point fastest;
  double peak = 0;
  std::optional<double> spread;
  Point saturating;
  bool saturation_reached = false;
  std::optional<Point> ordinary_stores;
  // The workers that an ordinary program should use for a streaming access, and their rate with a
  // plain loop: one stream, ordinary stores, no prefetch.
  std::optional<Point> plain_loop;
  std::vector<Point> shapes;
  std::optional<double> read_ceiling;  // For a reduction: the rate of only reading.
  std::optional<double> bus_rate;      // For a memory bandwidth: the most that the bus can carry.
  bool above_bus = false;              // One of the result's memory bandwidths exceeds `bus_rate`.
  Charts charts;
  std::size_t samples = 0;
  Seconds span{};
  bool settled = false;
  bool brief = false;        // The measurement was too short for its figures to be cached.
  bool provisional = false;  // The search that chose the configuration was unreliable.
  bool busy = false;
  bool throttled = false;
  std::optional<Load> load;  // Reports of format 1 may lack it.
  // The share of the result's memory in huge pages, if it uses memory and the kernel reports it.
  std::optional<double> huge_page_share;
  std::optional<double> remote_share;  // The worst NUMA node's share of pages placed elsewhere.
  std::optional<CoreFigures> cores;
};

// If a larger share of pages lies on other NUMA nodes, a figure doesn't describe the intended node.
inline constexpr double most_remote_share = 0.05;

struct Result {
  std::string id;
  Status status = Status::ok;
  std::optional<std::string> reason;
  std::string unit;
  Bytes footprint_bytes = 0;
  bool exceeds_cache = false;  // Whether the arrays were large enough to show memory's rate.
  std::optional<Figures> figures;
  std::vector<std::string> warnings;
  bool higher_is_better = unit != "s";
  // Raised when this result changes its meaning. Figures of two versions can't be compared.
  unsigned version = 1;
  // The result depends only on its workers' own cores, so load elsewhere can't affect it.
  bool core_bound = false;
  // The result has no figures for a reason unrelated to the hardware's health, such as pages that
  // could not be placed, a lack of huge pages or of memory, a failed pin or a CPU quota.
  bool obstructed = false;
  std::optional<Failure> failure;  // Set exactly when the status is `failed`.
  Description description;
};

struct DeviceReport {
  std::string id;
  std::string name;
  std::string fingerprint;
  Machine machine;
  Conditions conditions;
  std::vector<std::string> simd_targets;
  std::optional<double> huge_page_share;
  bool pinned = false;
  bool spinning = false;
  std::optional<GpuFacts> gpu;  // A GPU sets only this, its status, `id`, `name` and `fingerprint`.
  // The size of the workers' caches that the arrays were sized for, which measurement may have
  // corrected. Reports of format 1 may lack it, and were sized for the reported caches.
  std::optional<Bytes> assumed_cache_bytes;
  std::optional<Platform> platform;  // For the CPU. Reports of format 1 may lack it.
  std::optional<GpuStatus> gpu_status;

  [[nodiscard]] Bytes memory() const { return gpu ? gpu->memory : machine.topology.memory; }
};

using ConfigValue = std::variant<std::uint64_t, std::string, std::vector<std::string>,
                                 std::map<std::string, std::string>>;
// The options that shaped the run, as a config file would give them.
using EffectiveConfig = std::map<std::string, ConfigValue>;

// A back end that was asked for, and could not start.
struct FailedBackend {
  std::string name;
  std::string reason;
  bool driver_problem = false;  // The driver is missing or doesn't match, so the GPUs may be sound.

  [[nodiscard]] std::string sentence() const { return name + " can't start: " + reason; }
};

struct Report {
  std::string version;
  int method = method_version;
  std::string compiler;
  std::map<std::string, std::string> libraries;
  std::string created_at;
  std::string host;
  std::map<std::string, std::string> labels;
  Seconds setup_time{};
  Seconds search_time{};
  Seconds measure_time{};
  std::vector<DeviceReport> devices;
  EffectiveConfig config;
  std::vector<Result> results;
  // Results measured only as inputs to others. They are cached and repeated, but not shown or
  // judged.
  std::vector<Result> yardsticks;
  std::vector<FailedBackend> backends;

  [[nodiscard]] Seconds duration() const { return setup_time + search_time + measure_time; }
};

inline constexpr std::array<std::string_view, 3> status_names{"ok", "skipped", "failed"};
inline constexpr std::array<std::string_view, 2> failure_names{"wrong-result", "unavailable"};
inline constexpr std::array<std::string_view, 3> source_names{"search", "cache", "forced"};
inline std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}
inline std::string_view name_of(Source source) {
  return source_names.at(static_cast<std::size_t>(source));
}
inline std::string_view name_of(Interference interference) {
  return interference_names.at(static_cast<std::size_t>(interference));
}

inline bool is_soak(const Report& report) {
  return report.config.contains("duration");
}
const DeviceReport* find_device(const Report& report, std::string_view id);
// `reports` must not be empty. Of two from the same second, the later in the list wins.
const Report& newest(std::span<const Report> reports);
// The newest report of each host, sorted by host name.
std::vector<const Report*> newest_by_host(std::span<const Report> reports);

}  // namespace cubeprobe
