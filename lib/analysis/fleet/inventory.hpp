// Keeps each host's newest report and newest `fleet run` outcome, and judges the fleet from them.
#pragma once

#include <ctime>

#include "lib/analysis/fleet/fleet.hpp"
#include "lib/analysis/fleet/hosts.hpp"
#include "lib/analysis/fleet/node.hpp"
#include "lib/analysis/gate/rules.hpp"
#include "lib/report/roll.hpp"

namespace cubeprobe::fleet {

struct Expectations {
  gate::Rules rules;
  std::vector<Node> baseline;
  HostList hosts;
  std::optional<Seconds> max_age;
  std::time_t now = 0;
};

class FleetInventory {
 public:
  // Keeps the host's newest report. Of two from the same second, the one added later wins.
  void add(Node node);
  void add(const Roll& roll);
  // A check that measured nothing, as when hardware was lost, is still news of its host.
  void add(const gate::Comparison& check);
  void add(DamagedFile damaged) { damaged_.push_back(std::move(damaged)); }

  [[nodiscard]] bool has_hosts() const { return !nodes_.empty() || !roll_records_.empty(); }
  [[nodiscard]] const std::vector<DamagedFile>& damaged() const { return damaged_; }
  [[nodiscard]] const std::string& last_problem() const { return last_roll_.problem; }
  // The unit of every result, by result id.
  [[nodiscard]] std::map<std::string, std::string> units() const;

  // Throws UsageError if a word of the list of hosts may not be a host, and has no report.
  [[nodiscard]] Fleet judge(const Expectations& expected) const;

 private:
  struct RollRecord {
    std::string created_at;
    RollEntry entry;
    std::optional<Health> of_check;  // Set if the entry is from a check, and not from a roll.
  };

  // A host's newest report and newest roll entry, under any of its names.
  struct Host {
    const Node* node = nullptr;
    const RollRecord* record = nullptr;
  };

  [[nodiscard]] std::map<std::string, Host> hosts(const Expectations& expected) const;
  // The host's entry in the last run, if that run gave nothing to judge and no report came since.
  static const RollRecord* absence_of(const Host& host);

  std::map<std::string, Node> nodes_;
  std::map<std::string, RollRecord> roll_records_;
  std::vector<DamagedFile> damaged_;
  Roll last_roll_;  // Only `created_at` and `problem` are kept.
};

}  // namespace cubeprobe::fleet
