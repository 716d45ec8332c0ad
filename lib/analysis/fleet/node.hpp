// The part of a report that a fleet keeps: about a twentieth of a large machine's report.
#pragma once

#include "lib/analysis/gate/hardware.hpp"
#include "lib/analysis/gate/pages.hpp"

namespace cubeprobe::fleet {

struct NodeFigure {
  std::string id;
  std::string unit;
  bool higher_is_better = true;
  Status status = Status::ok;
  std::string reason;
  double value = 0;
  bool busy = false;
  Bytes footprint_bytes = 0;
  bool exceeds_cache = false;
  unsigned version = 1;
  bool core_bound = false;
  bool obstructed = false;
  gate::PageShares pages;

  [[nodiscard]] bool is_ok() const { return status == Status::ok; }
  // Arrays far larger than the caches give one rate, whatever their size.
  [[nodiscard]] bool is_same_work(const NodeFigure& other) const;
};

// Nodes can be compared only if all of this agrees.
struct NodeKind {
  std::string cpu;
  int method = 0;
  std::string workload;
  std::string label;  // KEY=VALUE of the --group-by label, if any.
  std::string gpus;   // GPU models. Last, so that kinds which differ only in GPUs sort together.
  auto operator<=>(const NodeKind&) const = default;
};

struct Node {
  std::string host;
  std::string created_at;
  NodeKind kind;
  gate::Inventory hardware;
  std::string facts;  // "128 CPUs, 64 cores, 2 NUMA nodes, 512 GiB".
  std::map<std::string, std::string> circumstances;
  std::vector<NodeFigure> figures;
  std::vector<Finding> findings;
  std::optional<std::string> soak_fault;      // Why it failed its soak, if the report is of one.
  std::optional<std::string> driver_problem;  // Why its GPUs, which may be sound, weren't measured.

  [[nodiscard]] const NodeFigure* find(const std::string& id) const;
};

Node node_of(const Report& report, const std::string& group_label = "");

}  // namespace cubeprobe::fleet
