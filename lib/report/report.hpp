// The report: everything that a sweep found, and the only input of the code after the engine.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "lib/base/error.hpp"
#include "lib/machine/conditions.hpp"
#include "lib/machine/gpu_facts.hpp"
#include "lib/machine/gpu_status.hpp"
#include "lib/machine/machine.hpp"
#include "lib/machine/platform.hpp"
#include "lib/report/result.hpp"

namespace cubeprobe {

inline constexpr int report_schema_version = 1;
// Raised only if a change makes all new figures incomparable with old ones. See Result::version.
inline constexpr int method_version = 1;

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

inline bool is_soak(const Report& report) {
  return report.config.contains("duration");
}
const DeviceReport* find_device(const Report& report, std::string_view id);

// A guest shares its cores and memory with others that it can't see, so its figures vary widely.
inline bool is_guest(const DeviceReport& cpu) {
  return cpu.platform && cpu.platform->hypervisor;
}
// The same result on every GPU of this one's model and size, itself included.
std::vector<const Result*> on_twin_devices(const Report& report, const Result& result);
// The length that a soak was asked to have, if it ended sooner.
std::optional<Seconds> unfinished_length(const Report& report);
// The placements that a guest's figures are from, the commonest first.
std::vector<HostPlacement> placements_in(const Report& report);
// The exit code for the report's worst failed result, or ok if none failed.
ExitCode exit_code_of(const Report& report);

// `all` must not be empty. Of two from the same second, the later in the list wins.
template <typename Dated>
const Dated& newest(std::span<const Dated> all) {
  return *std::ranges::max_element(all.rbegin(), all.rend(), {}, &Dated::created_at);
}
inline const Report& newest(const std::vector<Report>& reports) {
  return newest<Report>(reports);
}
// The newest report of each host, sorted by host name.
std::vector<const Report*> newest_by_host(std::span<const Report> reports);

}  // namespace cubeprobe
