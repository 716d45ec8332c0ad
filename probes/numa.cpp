// The `numa` probe: bandwidth and latency from each node's CPUs to each node's memory, and the
// bandwidth of each cluster.
#include <algorithm>

#include "probes/bandwidth.hpp"
#include "probes/chasing/track.hpp"
#include "probes/nodes/readings.hpp"
#include "probes/probe.hpp"
#include "probes/streaming/rig.hpp"
#include "probes/workbench.hpp"

namespace cubeprobe {
namespace {

double effort_of_stations(std::size_t count) {
  return std::clamp(static_cast<double>(count) / 20, 0.5, 3.0);
}

Survey open_bandwidths(Workbench& bench, const NodeGrid& grid, const Layout& layout,
                       const LoopVariant& variant) {
  bench.release();
  std::vector<std::shared_ptr<Arena>> arenas;
  Survey survey;
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    const Layout own{1, {layout.shares[at]}};
    arenas.push_back(std::make_shared<Arena>(bench.device(), std::span(&own, 1)));
    const auto rig = std::make_shared<Rig>(*arenas.back(), own, access_named("read"));
    for (const std::size_t row : grid.columns[at].rows) {
      const Crew& crew = grid.rows[row].crew;
      survey.stations.push_back({crew.size(), rig->candidate(Route{crew}, variant)});
    }
  }
  survey.read = [grid, arenas, variant](std::span<const double> rates) {
    std::vector<Residency> landed;
    for (const auto& arena : arenas) landed.push_back(arena->residency());
    return grid_readings(grid, "B/s", describe_loop(variant).name, rates, landed);
  };
  return survey;
}

// The grid's crews are one worker each.
Survey open_latencies(Workbench& bench, const NodeGrid& grid, const Layout& layout) {
  bench.release();
  std::vector<std::shared_ptr<Track>> tracks;
  Survey survey;
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    const Share& share = layout.shares[at];
    const std::vector<std::size_t>& rows = grid.columns[at].rows;
    tracks.push_back(
        std::make_shared<Track>(bench.device(), share.node, Pages::huge,
                                std::vector<Cycle>{{share.array_bytes / chased_line_bytes}},
                                grid.rows[rows.front()].crew.front()));
    for (const std::size_t row : rows) {
      survey.stations.push_back(tracks.back()->station(0, grid.rows[row].crew.front()));
    }
  }
  survey.read = [grid, tracks](std::span<const double> times) {
    std::vector<Residency> landed;
    for (const auto& track : tracks) landed.push_back(track->buffer().residency());
    return grid_readings(grid, "s", "random", times, landed);
  };
  return survey;
}

Case grid_case(const Scope& scope, NodeGrid grid, bool latency) {
  Case what{.name = latency ? "latency" : "bandwidth",
            .unit = latency ? "s" : "B/s",
            .effort = effort_of_stations(grid.cells()),
            .has_variants = false,
            .by_place = true};
  if (grid.columns.size() < 2) {
    what.skip_reason = scope.machine.topology.nodes.size() < 2
                           ? "it needs two NUMA nodes"
                           : "no worker has memory of its own that may be used";
    return what;
  }
  if (const auto homeless = std::ranges::count(scope.cpus(), std::optional<NodeId>(), &Cpu::node);
      homeless > 0) {
    what.warnings.push_back(fmt::format(
        "It leaves out the CPUs with no memory of their own that may be used: {} of {}.", homeless,
        scope.workers));
  }
  for (NodeGrid::Row& row : grid.rows) {
    if (latency) row.crew.resize(1);
    what.crew.insert(what.crew.end(), row.crew.begin(), row.crew.end());
  }
  std::ranges::sort(what.crew);
  Layout wanted{1};
  for (const NodeGrid::Column& column : grid.columns) {
    // Chasers take turns along one cycle, so all their caches hold some of it. Readers first
    // replace what theirs hold.
    std::vector<Cpu> all;
    Bytes largest = 0;
    for (const std::size_t row : column.rows) {
      const std::vector<Cpu> cpus = cpus_of(scope.cpus(), grid.rows[row].crew);
      all.insert(all.end(), cpus.begin(), cpus.end());
      largest = std::max(largest, cache_bytes_or_guess(cpus));
    }
    const NodeId node = column.node.id;
    wanted.shares.push_back(latency ? track_share(node, all) : memory_share(node, largest));
    if (!column.attached) continue;
    what.further.push_back(
        {fmt::format("node{}-{}", node, what.name), grid.rows[column.rows.front()].crew});
  }
  what.layout = fitted(wanted, scope.machine, scope.request.size,
                       std::max(shortest_track, scope.workers * chased_line_bytes));
  if (grid.sampled()) {
    what.warnings.push_back(fmt::format("The pairs of nodes are a sample: {} of {}.", grid.cells(),
                                        grid.rows.size() * grid.columns.size()));
  }
  if (latency) {
    for (Share& share : what.layout.shares) share.array_bytes = cycle_bytes(share.array_bytes);
    what.survey = [grid, layout = what.layout](Workbench& bench) {
      return open_latencies(bench, grid, layout);
    };
  } else {
    build_on_read(what, scope.request,
                  [grid, layout = what.layout](Workbench& bench, const LoopVariant& variant) {
                    return open_bandwidths(bench, grid, layout, variant);
                  });
  }
  return what;
}

Case clusters_case(const Scope& scope) {
  const auto clusters = sorted_groups(scope.cpus(), &Cpu::cluster);
  Case what{.name = "clusters",
            .unit = "B/s",
            .effort = effort_of_stations(clusters.size()),
            .has_variants = false,
            .by_place = true};
  if (clusters.size() < 2) {
    what.skip_reason = "it needs two clusters";
    return what;
  }
  what.crew = first_workers(scope.workers);
  what.layout = plan_layout(scope.machine, scope.workers, 1, scope.request.size);
  for (const std::vector<Cpu>& cluster : clusters) {
    what.further.push_back({fmt::format("cluster{}", cluster.front().cluster),
                            crew_of(scope.cpus(), cpu_ids(cluster))});
  }
  build_on_read(
      what, scope.request,
      [clusters, layout = what.layout](Workbench& bench, const LoopVariant& variant) {
        const std::span<const Cpu> workers = bench.device().cpus();
        const auto rig = std::make_shared<Rig>(bench.arena(), layout, access_named("read"));
        Survey survey;
        for (const std::vector<Cpu>& cluster : clusters) {
          survey.stations.push_back(
              {cluster.size(), rig->candidate(Route{crew_of(workers, cpu_ids(cluster))}, variant)});
        }
        survey.read = [=](std::span<const double> rates) {
          return cluster_readings(clusters, workers, describe_loop(variant).name, rates);
        };
        return survey;
      });
  return what;
}

}  // namespace

std::vector<Case> numa_cases(const Scope& scope) {
  const NodeGrid grid = plan_grid(scope.machine.topology, scope.cpus());
  return {clusters_case(scope), grid_case(scope, grid, false), grid_case(scope, grid, true)};
}

}  // namespace cubeprobe
