#include "probes/nodes/grid.hpp"

#include <algorithm>

#include "lib/measure/statistics.hpp"

namespace cubeprobe {

std::size_t NodeGrid::cells() const {
  std::size_t count = 0;
  for (const Column& column : columns) count += column.rows.size();
  return count;
}

NodeGrid plan_grid(const Topology& topology, std::span<const Cpu> workers) {
  constexpr std::size_t most_cells = 64;
  NodeGrid grid;
  for (const NumaNode& node : topology.nodes) {
    const Crew crew = crew_of(workers, cpus_of_node(workers, node.id));
    if (!crew.empty()) grid.rows.push_back({node.id, crew});
  }
  if (grid.rows.empty()) return grid;
  const std::size_t rows = grid.rows.size();
  const std::size_t each =
      std::min(rows, std::max<std::size_t>(most_cells / topology.nodes.size(), 2));
  for (const NumaNode& node : topology.nodes) {
    const Crew near = crew_of(workers, node.near);
    const auto nearness = [&](const NodeGrid::Row& row) {
      return std::pair(row.node == node.id,
                       std::ranges::count_if(row.crew, [&](std::size_t worker) {
                         return std::ranges::binary_search(near, worker);
                       }));
    };
    const auto nearest = std::ranges::max_element(grid.rows, {}, nearness);
    NodeGrid::Column& column =
        grid.columns.emplace_back(NodeGrid::Column{node, {}, nearness(*nearest).second > 0});
    const auto first = static_cast<std::size_t>(nearest - grid.rows.begin());
    for (std::size_t at = 0; at < each; ++at)
      column.rows.push_back((first + at * rows / each) % rows);
  }
  return grid;
}

std::vector<std::optional<double>> laggards(std::span<const double> rates,
                                            std::span<const std::string> sorts) {
  std::vector<std::optional<double>> shares(rates.size());
  for (std::size_t one = 0; one < rates.size(); ++one) {
    std::vector<double> alike;
    for (std::size_t other = 0; other < rates.size(); ++other) {
      if (other != one && sorts[other] == sorts[one]) alike.push_back(rates[other]);
    }
    if (alike.empty()) continue;
    if (const double share = rates[one] / quantile(alike, 0.5); share < 0.9) shares[one] = share;
  }
  return shares;
}

}  // namespace cubeprobe
