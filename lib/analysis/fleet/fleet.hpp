// What `fleet report` found. It holds no prose: lib/io/words puts it into words.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lib/analysis/fleet/problem.hpp"
#include "lib/analysis/observations/matching.hpp"

namespace cubeprobe::fleet {

// One result's values and limits across the nodes of a group.
struct Distribution : Quantity {
  std::optional<double> median;
  std::optional<double> spread;  // Variation between nodes, as a fraction.
  std::optional<double> baseline;
  std::optional<double> detectable;     // The least change for the worse that makes a node slow.
  std::vector<SlowLimit> limits;        // Empty if the result could not be judged.
  std::optional<double> doubtful_from;  // Between this and a limit, a node is inconclusive.
  bool many_are_far_better = false;     // So many that the rest may be slow.
  bool slow_as_a_whole = false;         // The group's median is worse than the baseline.
  bool too_noisy = false;               // The change that --must-detect asks for would not show.
  std::vector<double> values;           // The trusted ones.
  // Among guests, all the above is of their commonest placement. This counts the other nodes.
  std::size_t in_other_placements = 0;
};

// A piece of firmware or a setting that is not the same throughout a group.
struct SettingSplit {
  struct Value {
    std::string value;
    std::vector<std::string> hosts;
  };
  std::string what;
  std::vector<Value> values;  // The commonest first.
};

// The results that a group's nodes and its baseline have in more than one version.
struct MixedVersions {
  std::vector<Quantity> results;
  std::set<std::string> older_hosts;
  bool older_baseline = false;
};

struct Group {
  RunKind kind;
  std::string facts;
  std::size_t nodes = 0;
  std::size_t baseline_reports = 0;
  bool too_small = false;  // Too few nodes to compare with each other.
  // The nodes of this model with extra hardware, and whether they are in this group.
  std::size_t larger_nodes = 0;
  bool has_larger_nodes = false;
  std::vector<Distribution> results;
  std::vector<SettingSplit> differences;
  MixedVersions record_again;

  // The few results that a table of all the nodes has room for.
  [[nodiscard]] std::span<const Distribution> leading_results() const {
    return std::span(results).first(std::min<std::size_t>(results.size(), 5));
  }
  // Whether some result has limits from twins or a baseline. A floor speaks only for its own.
  [[nodiscard]] bool has_comparisons() const;
};

struct NodeVerdict {
  std::string host;
  std::optional<std::size_t> group;           // Numbered from 1.
  std::string created_at;                     // The time of the node's report, if it has one.
  std::vector<Problem> problems;              // The most severe first.
  std::vector<Finding> findings;              // Those that would explain them.
  std::vector<std::optional<double>> values;  // One for each of its group's leading results.

  void add(Problem problem);
  [[nodiscard]] Health health() const {
    return problems.empty() ? Health::ok : problems.front().health;
  }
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
};

// The short names of the results for which `wanted` holds.
template <typename Wanted>
std::vector<std::string> names_where(std::span<const Distribution> results, Wanted wanted) {
  std::vector<std::string> names;
  for (const Distribution& result : results) {
    if (std::invoke(wanted, result)) names.push_back(result.name);
  }
  return names;
}

}  // namespace cubeprobe::fleet
