// Which NUMA nodes' CPUs are measured against which nodes' memory.
#pragma once

#include <optional>
#include <span>

#include "lib/machine/worker_set.hpp"

namespace cubeprobe::probes::numa {

struct NodeGrid {
  struct Row {
    NodeId node = 0;
    WorkerSet worker_set;
  };
  struct Column {
    NumaNode node;
    std::vector<std::size_t> rows;  // The rows measured against this node, nearest first.
    bool attached = false;          // Whether the node is local to CPUs of the first row.
  };

  std::vector<Row> rows;        // The nodes that have workers, by id.
  std::vector<Column> columns;  // Every node, by id.

  [[nodiscard]] std::size_t cells() const;
  [[nodiscard]] bool sampled() const { return cells() < rows.size() * columns.size(); }
};

// Plans every pair of nodes. Above 64 pairs, each node gets its nearest row and a few others.
NodeGrid plan_grid(const Topology& topology, std::span<const Cpu> workers);

}  // namespace cubeprobe::probes::numa
