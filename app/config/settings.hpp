// What the user asked for, once flags, environment, config file and defaults have been merged.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/analysis/gate/rules.hpp"
#include "lib/cluster/launchers.hpp"
#include "lib/io/views/output_formats.hpp"
#include "lib/machine/affinity.hpp"
#include "lib/report/report.hpp"
#include "lib/runtime/pool/pool.hpp"
#include "probes/command/runner.hpp"
#include "probes/engine/probe.hpp"

namespace cubeprobe::app {

enum class Verbosity { quiet, normal, verbose };

enum class Field { workers, cpus, value };

// What `get`, `run` and `ceiling` ask of the cache.
struct Query {
  std::string access;  // As the user gave it. Each command knows a few names besides the accesses.
  bool access_is_given = false;
  std::optional<Field> field;
  bool tuned = false;
  bool fastest = false;
  bool bind = false;
  std::optional<Bytes> bytes;
  std::optional<double> flops;
  ElementType precision = ElementType::f32;
  bool cold = false;
  std::optional<Bytes> working_set;
  std::optional<Seconds> seconds;
};

// What `baseline`, `check` and `compare` are asked.
struct Gate {
  std::vector<std::filesystem::path> baseline;
  std::vector<std::filesystem::path> candidates;  // Also the operands of the report commands.
  std::vector<std::string> against;  // The old command. Only the command line can give it.
  gate::Rules rules;
  bool has_general_threshold = false;  // The user gave one for all results.
  std::size_t repeats = 2;
  std::size_t runs = 10;
  Seconds interval{2};
  bool replace = false;
  std::map<std::string, Rate> metrics;  // The user's own figures, by name.
};

// What `fleet run` and `fleet report` are asked.
struct FleetOptions {
  std::optional<cluster::LauncherKind> launcher;
  std::vector<std::string> launcher_command;
  std::optional<std::string> program;  // cubeprobe's path on the nodes.
  Seconds timeout = std::chrono::minutes(10);
  bool allow_partial = false;
  std::optional<std::filesystem::path> expect;
  std::optional<Seconds> max_age;
  std::string group_by;
};

struct Output {
  const views::Format* format = nullptr;  // Set only by a FORMAT: prefix.
  std::filesystem::path file;
};

struct Settings {
  probes::Request request;
  std::string workload_origin;  // Where the user set a workload option; empty if nowhere.
  std::optional<std::filesystem::path> config_file;
  std::optional<std::filesystem::path> repeat;
  Query query;
  Gate gate;
  FleetOptions fleet;
  probes::command::CommandOptions command;
  std::vector<std::string> arguments;  // The words after "--".
  std::vector<std::string> devices;
  Slices slices;
  std::optional<std::filesystem::path> topology_file;
  std::optional<std::filesystem::path> sysroot;
  Switch pin = Switch::automatic;
  Switch spin = Switch::automatic;
  SchedulerKind scheduler = SchedulerKind::dispatcher;

  std::optional<std::filesystem::path> cache_folder;
  bool no_cache = false;
  bool refresh = false;

  std::optional<std::string> host;
  std::map<std::string, std::string> labels;
  std::vector<Output> outputs;
  const views::Format* format = nullptr;
  bool json = false;
  bool details = false;
  bool dry_run = false;
  Verbosity verbosity = Verbosity::normal;
};

// The settings that shape a measurement. Saved as a file, it is a config that repeats the run.
EffectiveConfig effective_config(const Settings& settings);

bool names_cpu(const Settings& settings);
// The request with its ISA name resolved. Throws Unavailable if this machine lacks that ISA.
probes::Request chosen_request(const Settings& settings);
// This machine, or the one in the topology file, restricted to the selected CPUs.
Machine chosen_machine(const Settings& settings, std::span<const CpuId> mask = thread_affinity());
std::optional<std::filesystem::path> chosen_cache_folder(const Settings& settings);
// Like `chosen_cache_folder`, but throws Unavailable if there is none.
std::filesystem::path required_cache_folder(const Settings& settings);

}  // namespace cubeprobe::app
