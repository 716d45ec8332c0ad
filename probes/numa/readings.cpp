#include "probes/numa/readings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "lib/report/report.hpp"
#include "probes/support/cpu/arena.hpp"
#include "probes/support/cpu/chase_buffer.hpp"

namespace cubeprobe::probes::numa {
namespace {

// A reason to think that the pages meant for `node` are on another node, if there is one.
std::optional<std::string> misplacement(const NodeGrid& grid, NodeId node,
                                        const Residency& landed) {
  if (const double remote = landed.remote_share.value_or(0); remote > most_remote_share) {
    return fmt::format("{:.0f}% of the pages meant for node {} landed on another", remote * 100,
                       node);
  }
  // A node with workers gets its pages by first touch, even where NUMA system calls are forbidden.
  if (!landed.remote_share && std::ranges::count(grid.rows, node, &NodeGrid::Row::node) == 0) {
    return fmt::format("the kernel won't say whether the pages meant for node {} are there", node);
  }
  return std::nullopt;
}

Matrix empty_matrix(const NodeGrid& grid, const std::string& unit) {
  Matrix matrix{{"CPUs of node"}, {"memory of node"}, unit, grid.sampled()};
  for (const NodeGrid::Row& row : grid.rows) matrix.rows.ids.push_back(row.node);
  for (const NodeGrid::Column& column : grid.columns) matrix.columns.ids.push_back(column.node.id);
  matrix.values.assign(grid.rows.size(), std::vector<std::optional<double>>(grid.columns.size()));
  return matrix;
}

}  // namespace

std::vector<Reading> grid_readings(const NodeGrid& grid, const std::string& unit,
                                   const std::string& variant, std::span<const double> figures,
                                   std::span<const Residency> landed) {
  Reading whole{.variant = variant};
  Matrix matrix = empty_matrix(grid, unit);
  std::vector<Reading> readings(1);
  std::size_t point = 0;
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    const auto& [node, rows, attached] = grid.columns[at];
    const auto fault = misplacement(grid, node.id, landed[at]);
    std::vector<std::string> doubts;
    if (!fault && !landed[at].remote_share) {
      doubts.emplace_back("The kernel won't say where the pages landed, so that is unchecked.");
    }
    if (attached) {
      const NodeGrid::Row& nearest = grid.rows[rows.front()];
      readings.push_back({{point}, nearest.worker_set, variant, {}, doubts, {}, landed[at]});
      if (fault) readings.back().no_figure = {Cause::withheld, *fault};
      if (unit == "s") warn_of_small_pages(readings.back(), landed[at]);
    }
    if (unit == "s" && !fault) warn_of_small_pages(whole, landed[at]);
    if (fault) doubts.push_back(fmt::format("A column is left out: {}.", *fault));
    if (!doubts.empty() && std::ranges::count(whole.warnings, doubts.front()) == 0) {
      whole.warnings.push_back(doubts.front());
    }
    for (std::size_t cell = 0; cell < rows.size() && !fault; ++cell) {
      matrix.values[rows[cell]][at] = figures[point + cell];
      whole.points.push_back(point + cell);
    }
    point += rows.size();
  }
  for (const NodeGrid::Row& row : grid.rows)
    std::ranges::copy(row.worker_set, std::back_inserter(whole.worker_set));
  std::ranges::sort(whole.worker_set);
  whole.charts.matrix = std::move(matrix);
  whole.pages = combined_residency(landed);
  if (whole.points.empty()) {
    whole.no_figure = {Cause::withheld, "no node's pages landed where they were meant to"};
  }
  readings.front() = std::move(whole);
  return readings;
}

std::vector<Reading> cluster_readings(std::span<const std::vector<Cpu>> clusters,
                                      std::span<const Cpu> workers, const std::string& variant,
                                      std::span<const double> rates) {
  std::vector<Reading> readings{{every_point(rates), first_workers(workers.size()), variant}};
  Series series{"each alone", {"cluster"}, {"bandwidth", "B/s"}};
  for (std::size_t at = 0; at < clusters.size(); ++at) {
    const std::vector<Cpu>& cpus = clusters[at];
    series.points.push_back({static_cast<double>(cpus.front().cluster), rates[at]});
    readings.push_back({{at}, positions_of(workers, cpu_ids(cpus)), variant});
  }
  readings.front().charts.series = std::move(series);
  return readings;
}

}  // namespace cubeprobe::probes::numa
