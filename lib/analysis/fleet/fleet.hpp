// What `fleet report` found. Every view of a fleet reads only this.
#pragma once

#include <cmath>
#include <map>
#include <span>

#include "lib/analysis/gate/comparison.hpp"

namespace cubeprobe::fleet {

// In order of increasing severity. `stale` and those after it are faults.
enum class Health { ok, inconclusive, not_comparable, stale, missing, slow, degraded, failed };
inline constexpr std::array<std::string_view, 8> health_names{
    "ok", "inconclusive", "not-comparable", "stale", "missing", "slow", "degraded", "failed"};
std::string_view name_of(Health health);
gate::Verdict verdict_of(Health health);

enum class Against { twins, baseline, floor };
std::string_view name_of(Against against);

struct SlowLimit {
  Against against = Against::twins;
  double reference = 0;  // The twins' median, the baseline's mean, or the floor.
  double bound = 0;      // A node with a worse value than this is slow.
};

// One result's values and limits across the nodes of a group.
struct Distribution {
  std::string id;
  std::string unit;
  bool higher_is_better = true;
  std::optional<double> median;
  std::optional<double> spread;  // Variation between nodes, as a fraction.
  std::optional<double> baseline;
  std::optional<double> detectable;      // The least change for the worse that makes a node slow.
  std::vector<SlowLimit> limits;         // Empty if the result could not be judged.
  std::optional<double> doubtful_from;   // Between this and a limit, a node is inconclusive.
  std::size_t unusually_fast_nodes = 0;  // 0 unless enough to suggest that the rest are slow.
  bool slow_as_a_whole = false;          // The group's median is worse than the baseline.
  bool too_noisy = false;                // The change that --must-detect asks for would not show.
  std::vector<double> values;            // One from each node that was not busy.

  [[nodiscard]] bool is_worse(double value, double than) const {
    return higher_is_better ? value < than : value > than;
  }
};

struct Outlier {
  std::string host;
  std::size_t group = 0;
  std::string id;
  std::string unit;
  double value = 0;
  SlowLimit limit;

  [[nodiscard]] double change() const { return value / limit.reference - 1; }
  // Logarithmic, so that half the rate is as severe as twice the time.
  [[nodiscard]] double severity() const { return std::abs(std::log(value / limit.reference)); }
  // "read is 85.0 GB/s, 15% below its twins' 100 GB/s".
  [[nodiscard]] std::string text() const;
};

// A piece of firmware or a setting that is not the same throughout a group.
struct SettingSplit {
  struct Value {
    std::string value;
    std::vector<std::string> hosts;
  };
  std::string what;
  std::vector<Value> values;  // The commonest first.

  [[nodiscard]] std::string text() const;
};

// The results that a group's nodes and its baseline have in more than one version.
struct MixedVersions {
  std::vector<std::string> results;
  std::set<std::string> older_hosts;
  bool older_baseline = false;

  [[nodiscard]] std::string text() const;
};

struct Group {
  std::string model;
  std::string facts;
  std::string label;  // KEY=VALUE of the --group-by label, if any.
  int method = 0;
  std::string workload;
  std::size_t nodes = 0;
  std::size_t baseline_reports = 0;
  bool too_small = false;  // Too few nodes to compare with each other.
  std::vector<Distribution> results;
  std::vector<SettingSplit> differences;
  std::vector<std::string> notes;
  MixedVersions record_again;

  // The few results that a table of all the nodes has room for.
  [[nodiscard]] std::span<const Distribution> leading_results() const {
    return std::span(results).first(std::min<std::size_t>(results.size(), 5));
  }
  // The results to record again, the notes and the differences, as sentences.
  [[nodiscard]] std::vector<std::string> remarks() const;
};

struct NodeVerdict {
  std::string host;
  Health health = Health::ok;
  std::optional<std::size_t> group;           // Numbered from 1.
  std::string created_at;                     // The time of the node's report, if it has one.
  std::vector<std::string> reasons;           // The most severe first.
  std::vector<Finding> findings;              // Those that would explain them.
  std::vector<std::optional<double>> values;  // One for each of its group's leading results.

  // At most `most` reasons, the last of which may say how many are left out, and then the findings.
  [[nodiscard]] std::vector<std::string> first_reasons(std::size_t most) const;
};

struct DamagedFile {
  std::string file;
  std::string error;
};

struct Fleet {
  std::string created_at;
  std::vector<NodeVerdict> nodes;  // The worst first, as are the outliers.
  std::vector<Outlier> outliers;
  std::vector<Group> groups;
  std::vector<DamagedFile> damaged;
  std::string problem;  // A launcher error in the last run, which may have missed a node.
  std::set<gate::Verdict> allowed;
  std::string error;  // Set if the fleet could not be judged. It is then inconclusive.

  [[nodiscard]] std::size_t count(Health health) const;
  [[nodiscard]] gate::Verdict verdict() const;
  [[nodiscard]] ExitCode exit_code() const;
  // "500 nodes: 3 slow, 1 missing, 496 ok."
  [[nodiscard]] std::string summary() const;
  // "Group 1: 500 nodes of MODEL".
  [[nodiscard]] std::string title(std::size_t group) const;
};

}  // namespace cubeprobe::fleet
