// What the gate, the fleet, `diff` and history need of a report. It is small enough to keep one for
// each node of a fleet.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/analysis/observations/hardware.hpp"
#include "lib/report/finding.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe {

// What a result measures, whatever its value.
struct Quantity {
  ResultId id;
  std::string name;  // As messages give it.
  std::string unit;
  bool higher_is_better = true;
  ResultKind kind = ResultKind::other;
  bool core_bound = false;

  [[nodiscard]] bool is_worse(double value, double than) const {
    return higher_is_better ? value < than : value > than;
  }
};

Quantity quantity_of(const Result& result);

// One result of one run. One run is one observation, however many samples it took.
struct Observation : Quantity {
  unsigned version = 1;
  Bytes footprint_bytes = 0;
  bool exceeds_cache = false;
  std::optional<NoFigure> no_figure;  // If this is set, the rest is not.
  double value = 0;
  bool is_printed = false;       // By the user's command.
  Doubts doubts;                 // As Trust gives them.
  std::optional<double> spread;  // Of its samples.
  std::optional<Load> load;
  // Set in a guest, for a value that several workers took part in, unless the report is too old.
  std::optional<HostPlacement> placement;
  std::optional<double> on_one_worker;  // If it was measured. No placement changes it.
  PageShares pages;
  // Reports of the first release have only this share of huge pages, for all their results.
  std::optional<double> huge_share_of_device;
};

// Text values by name.
using NamedValues = std::map<std::string, std::string>;

struct Run {
  const Report* report = nullptr;  // Null in a fleet, which is too large to keep its reports.
  std::string host;
  std::string created_at;
  bool is_soak = false;
  bool is_guest = false;
  int method = 0;
  NamedValues workload;  // The options that decide what work is done, where they were set.
  std::optional<std::string> memory_policy;
  Inventory hardware;
  std::string facts;     // "128 CPUs, 64 cores, 2 NUMA nodes, 512 GiB".
  NamedValues settings;  // Firmware, the system's settings and limits.
  NamedValues labels;
  std::vector<FailedBackend> failed_backends;
  std::vector<Finding> findings;
  std::vector<Observation> results;

  [[nodiscard]] const Observation* find(const ResultId& id) const;
  // The load that any figure of this run saw, if it could have reached `result`. What disturbed one
  // measurement may have touched the next unseen, so such a run is too little to accuse a machine.
  [[nodiscard]] Doubts load_near(const Quantity& result) const;
};

// The run points to the report.
Run run_of(const Report& report);
std::vector<Run> runs_of(std::span<const Report> reports);

// A selection of runs.
using Runs = std::vector<const Run*>;
Runs addresses_of(std::span<const Run> runs);

// An option's value in a report's config, in the same words whichever way it was given.
std::string option_text(const ConfigValue& value);
NamedValues settings_of(const Report& report);

}  // namespace cubeprobe
