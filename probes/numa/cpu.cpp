// The `numa` probe: bandwidth and latency from each node's CPUs to each node's memory, and the
// bandwidth of each cluster.
#include <algorithm>

#include "lib/base/text.hpp"
#include "lib/machine/memory.hpp"
#include "probes/engine/probe.hpp"
#include "probes/numa/readings.hpp"
#include "probes/support/access.hpp"
#include "probes/support/cpu/chase_buffer.hpp"
#include "probes/support/cpu/chase_fixture.hpp"
#include "probes/support/cpu/cpu_context.hpp"
#include "probes/support/cpu/stream_fixture.hpp"

namespace cubeprobe::probes::numa {
namespace {

double effort_of_points(std::size_t count) {
  return std::clamp(static_cast<double>(count) / 20, 0.5, 3.0);
}

PointSet open_bandwidths(CpuContext& context, const NodeGrid& grid, const Layout& layout,
                         const LoopVariant& variant) {
  context.release();
  std::vector<Residency> landed;
  PointSet point_set;
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    const Layout own{.arrays = 1, .shares = {layout.shares[at]}, .caches = layout.caches};
    const auto fixture = std::make_shared<StreamFixture>(context, own, access_named("read"));
    landed.push_back(fixture->residency());
    for (const std::size_t row : grid.columns[at].rows) {
      const WorkerSet& worker_set = grid.rows[row].worker_set;
      point_set.points.push_back(
          {worker_set.size(), fixture->candidate(Route{worker_set}, variant)});
    }
  }
  point_set.read = [grid, landed, variant](std::span<const double> rates) {
    return grid_readings(grid, "B/s", describe_loop(variant).name, rates, landed);
  };
  return point_set;
}

// Each row of the grid must have exactly one worker.
PointSet open_latencies(CpuContext& context, const NodeGrid& grid, const Layout& layout) {
  context.release();
  std::vector<Residency> landed;
  PointSet point_set;
  for (std::size_t at = 0; at < grid.columns.size(); ++at) {
    const Share& share = layout.shares[at];
    const std::vector<std::size_t>& rows = grid.columns[at].rows;
    const auto fixture =
        std::make_shared<ChaseFixture>(context, layout.caches, share.node, Pages::huge,
                                       std::vector<Cycle>{{share.array_bytes / chased_line_bytes}},
                                       grid.rows[rows.front()].worker_set.front());
    landed.push_back(fixture->residency());
    for (const std::size_t row : rows) {
      point_set.points.push_back(fixture->point(0, grid.rows[row].worker_set.front()));
    }
  }
  point_set.read = [grid, landed](std::span<const double> times) {
    return grid_readings(grid, "s", "random", times, landed);
  };
  return point_set;
}

Case grid_case(const Scope& scope, NodeGrid grid, bool latency) {
  const ResultKind kind = latency ? ResultKind::latency : ResultKind::memory;
  Case what{.result = {latency ? "latency" : "bandwidth",
                       {kind, latency ? Subject::node_latencies : Subject::node_rates}},
            .unit = latency ? "s" : "B/s",
            .workers = ChosenWorkers{{}, true},
            .effort = effort_of_points(grid.cells())};
  if (grid.columns.size() < 2) {
    what.skip(scope.machine.topology.nodes.size() < 2
                  ? "it needs two NUMA nodes"
                  : "no worker has memory of its own that may be used");
    return what;
  }
  if (const auto homeless = std::ranges::count(scope.cpus(), std::optional<NodeId>(), &Cpu::node);
      homeless > 0) {
    what.warnings.push_back(fmt::format(
        "It leaves out the CPUs with no memory of their own that may be used: {} of {}.", homeless,
        scope.workers));
  }
  WorkerSet worker_set;
  for (NodeGrid::Row& row : grid.rows) {
    if (latency) row.worker_set.resize(1);
    worker_set.insert(worker_set.end(), row.worker_set.begin(), row.worker_set.end());
  }
  std::ranges::sort(worker_set);
  what.workers = ChosenWorkers{worker_set, true};
  Layout wanted{.arrays = 1, .caches = scope.caches};
  for (const NodeGrid::Column& column : grid.columns) {
    // Chasers take turns on one cycle, so it must exceed all their caches together. Readers flush
    // their caches first, so the array need only exceed the largest row's.
    std::vector<Cpu> all;
    Bytes largest = 0;
    for (const std::size_t row : column.rows) {
      const std::vector<Cpu> cpus = cpus_of(scope.cpus(), grid.rows[row].worker_set);
      all.insert(all.end(), cpus.begin(), cpus.end());
      largest = std::max(largest, scope.caches.within_reach_of(cpus));
    }
    const NodeId node = column.node.id;
    wanted.shares.push_back(latency ? chase_share(node, all, scope.caches)
                                    : memory_share(node, largest));
    if (!column.attached) continue;
    what.extras.push_back({{fmt::format("node{}-{}", node, what.result.name), {kind}},
                           grid.rows[column.rows.front()].worker_set});
  }
  what.layout = fitted(wanted, scope.machine, scope.request.size,
                       std::max(least_chase_bytes, scope.workers * chased_line_bytes));
  if (grid.sampled()) {
    what.warnings.push_back(fmt::format("The pairs of nodes are a sample: {} of {}.", grid.cells(),
                                        grid.rows.size() * grid.columns.size()));
  }
  if (latency) {
    for (Share& share : what.layout.shares) share.array_bytes = cycle_bytes(share.array_bytes);
    const auto open = [grid, layout = what.layout](CpuContext& context) {
      return open_latencies(context, grid, layout);
    };
    what.method = FixedPoints{on_cpu(open)};
  } else {
    const auto open = [grid, layout = what.layout, request = scope.request](
                          CpuContext& context, const Earlier& earlier) {
      return open_bandwidths(context, grid, layout,
                             fastest_loop(access_named("read"), request, earlier));
    };
    what.depends_on = BuildsOn{"read"};
    what.method = FixedPoints{on_cpu(open)};
  }
  return what;
}

PointSet open_clusters(CpuContext& context, const std::vector<std::vector<Cpu>>& clusters,
                       const Layout& layout, const LoopVariant& variant) {
  const std::span<const Cpu> workers = context.cpus();
  const auto fixture = std::make_shared<StreamFixture>(context, layout, access_named("read"));
  PointSet point_set;
  for (const std::vector<Cpu>& cluster : clusters) {
    point_set.points.push_back(
        {cluster.size(),
         fixture->candidate(Route{positions_of(workers, cpu_ids(cluster))}, variant)});
  }
  point_set.read = [=](std::span<const double> rates) {
    return cluster_readings(clusters, workers, describe_loop(variant).name, rates);
  };
  return point_set;
}

Case clusters_case(const Scope& scope) {
  const auto clusters = sorted_groups(scope.cpus(), &Cpu::cluster);
  Case what{.result = {"clusters", {ResultKind::memory, Subject::cluster_rates}},
            .unit = "B/s",
            .workers = ChosenWorkers{first_workers(scope.workers), true},
            .depends_on = BuildsOn{"read"},
            .effort = effort_of_points(clusters.size())};
  if (clusters.size() < 2) {
    what.skip("it needs two clusters");
    return what;
  }
  what.layout = scope.layout(1);
  for (const std::vector<Cpu>& cluster : clusters) {
    what.extras.push_back(
        {{fmt::format("cluster{}", cluster.front().cluster), {ResultKind::memory}},
         positions_of(scope.cpus(), cpu_ids(cluster))});
  }
  const auto open = [clusters, layout = what.layout, request = scope.request](
                        CpuContext& context, const Earlier& earlier) {
    return open_clusters(context, clusters, layout,
                         fastest_loop(access_named("read"), request, earlier));
  };
  what.method = FixedPoints{on_cpu(open)};
  return what;
}

// A reason why the case can't measure a whole node or cluster on its own memory, if there is one.
std::optional<std::string> obstacle_to(const Case& what, const Scope& scope) {
  // Each cluster reads only local memory, which some memory policies don't move.
  const bool unaffected = what.result.name == "clusters" && !policy_as_workload(scope.machine);
  if (const auto policy = policy_text(scope.machine.limits); policy && !unaffected) {
    return fmt::format("the memory policy ({}) decides where its pages go", *policy);
  }
  const std::size_t cores = group_by(scope.machine.topology.cpus, &Cpu::core).size();
  if (what.unit == "B/s" && full_launch(scope.machine) < cores && scope.workers < cores) {
    return fmt::format("it needs a worker on each of the {}", counted(cores, "core"));
  }
  return std::nullopt;
}

}  // namespace

std::vector<Case> cpu_cases(const Scope& scope) {
  const NodeGrid grid = plan_grid(scope.machine.topology, scope.cpus());
  std::vector cases{clusters_case(scope), grid_case(scope, grid, false),
                    grid_case(scope, grid, true)};
  for (Case& what : cases) {
    const auto obstacle = obstacle_to(what, scope);
    if (!obstacle || what.skipped() != nullptr) continue;
    // Version 1 gave a figure here, and a baseline that has one must not go on expecting it.
    what.result.version = 2;
    for (ExtraResult& extra : what.extras) extra.spec.version = 2;
    what.skip(*obstacle, Cause::withheld);
  }
  return cases;
}

}  // namespace cubeprobe::probes::numa
