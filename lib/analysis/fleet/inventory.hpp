// Keeps each host's newest report and newest `fleet run` outcome, and judges the fleet from them.
#pragma once

#include <ctime>

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/analysis/fleet/hosts.hpp"
#include "lib/analysis/gate/rules.hpp"
#include "lib/analysis/observations/run.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::fleet {

// A report as a fleet keeps it, without its sensors and the user's benchmarks.
Run node_of(const Report& report);

// The verdict of a `check` that measured nothing, as when hardware was lost.
struct BareVerdict {
  std::string host;
  std::string created_at;
  gate::Verdict verdict = gate::Verdict::inconclusive;
  std::string summary;
};

struct Expectations {
  gate::Rules rules;
  std::vector<Run> baseline;
  HostList hosts;
  std::string group_label;
  std::optional<Seconds> max_age;
  std::time_t now = 0;
};

class FleetInventory {
 public:
  // Keeps the host's newest report. Of two from the same second, the one added later wins.
  void add(Run node);
  void add(const Roll& roll);
  void add(const BareVerdict& check);
  void add(DamagedFile damaged) { damaged_.push_back(std::move(damaged)); }

  [[nodiscard]] bool has_hosts() const { return !nodes_.empty() || !roll_records_.empty(); }
  [[nodiscard]] const std::vector<DamagedFile>& damaged() const { return damaged_; }
  [[nodiscard]] const std::string& last_problem() const { return last_roll_.problem; }
  [[nodiscard]] gate::ResultUnits units() const;

  // Throws UsageError if a word of the list of hosts may not be a host, and has no report.
  [[nodiscard]] Fleet judge(const Expectations& expected) const;

 private:
  struct RollRecord {
    std::string created_at;
    RollEntry entry;
    Problem problem;  // What the entry means, unless the host has a report as new.
  };

  // A host's newest report and newest roll entry, under any of its names.
  struct Host {
    const Run* node = nullptr;
    const RollRecord* record = nullptr;
  };

  [[nodiscard]] std::map<std::string, Host> hosts(const Expectations& expected) const;
  // The host's entry in the last run, if that run gave nothing to judge and no report came since.
  static const RollRecord* absence_of(const Host& host);

  std::map<std::string, Run> nodes_;
  std::map<std::string, RollRecord> roll_records_;
  std::vector<DamagedFile> damaged_;
  Roll last_roll_;  // Only `created_at` and `problem` are kept.
};

}  // namespace cubeprobe::fleet
