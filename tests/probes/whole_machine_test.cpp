#include <algorithm>
#include <set>

#include "lib/machine/discover.hpp"
#include "probes/core_to_core/cpu.hpp"
#include "probes/engine/outcome.hpp"
#include "probes/numa/readings.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {
namespace {

Plan full_plan(const Machine& machine) {
  Request request{.accesses = {"read", "triad"}, .budget = Seconds(60)};
  for (const Probe& probe : all_probes()) request.probes.push_back(probe.name);
  return make_plan(machine, request);
}

const Step& step_in(const Plan& plan, const std::string& name) {
  const auto step = std::ranges::find(plan.steps, id_of("cpu/" + name), &Step::id);
  REQUIRE(step != plan.steps.end());
  return *step;
}

Result result_in(const Plan& plan, const std::string& name) {
  return unmeasured(step_in(plan, name)).front();
}

TEST_CASE("on one CPU, what needs two is skipped with its reason") {
  const Plan plan = full_plan(imagined_machine("pu:1"));
  CHECK(result_in(plan, "core-to-core/latency").reason() == "it needs two CPUs");
  CHECK(result_in(plan, "loaded-latency/read").reason() == "it needs two cores");
  CHECK(result_in(plan, "numa/bandwidth").reason() == "it needs two NUMA nodes");
  CHECK(result_in(plan, "numa/clusters").reason() == "it needs two clusters");
  CHECK(result_in(plan, "latency/huge-pages").reason().empty());
}

TEST_CASE("a result says which CPUs a quota leaves out") {
  Machine machine = imagined_machine("numa:2 l3:1 core:4 pu:1");
  machine.limits.quota = {2, Seconds(0.1)};
  const Plan two = full_plan(machine);
  for (const char* name : {"numa/bandwidth", "numa/clusters"}) {
    CHECK(is_obstructed(result_in(two, name)));
    CHECK(unmeasured(step_in(two, name)).back().version == 2);
    CHECK_THAT(result_in(two, name).reason(), mentions("quota allows only 2 of the 8"));
  }
  for (const char* name : {"numa/latency", "core-to-core/latency"}) {
    CHECK_THAT(unmeasured(step_in(two, name)).back().warnings.back(),
               mentions("quota allows only 2 of the 8"));
  }
  machine.limits.quota = {1, Seconds(0.1)};
  CHECK_THAT(result_in(full_plan(machine), "numa/clusters").reason(), mentions("quota"));
}

TEST_CASE("no reader shares the chaser's core") {
  CHECK(step_in(full_plan(imagined_machine("core:2 pu:2")), "loaded-latency/read")
            .what.chosen_workers() == WorkerSet{0, 1, 3});
  CHECK_FALSE(result_in(full_plan(imagined_machine("core:1 pu:2")), "loaded-latency/read")
                  .reason()
                  .empty());
}

TEST_CASE("a curve builds on its access, which runs first and unseen if nobody asked for it") {
  const Plan plan = make_plan(imagined_machine("l2:4(size=1048576) core:1 pu:1"),
                              {.probes = {"curve"}, .accesses = {"copy"}});
  CHECK(plan.steps.at(1).id == id_of("cpu/bandwidth/copy"));
  CHECK(plan.steps.at(1).yardstick);
  CHECK(plan.steps.at(2).id == id_of("cpu/curve/copy-hot"));
  CHECK(plan.steps.at(2).depends_on == id_of("cpu/bandwidth/copy"));
  CHECK(step_in(plan, "curve/copy-cold").depends_on == id_of("cpu/bandwidth/copy"));
}

TEST_CASE("levels and hot curves run on one worker for each core") {
  const Plan plan = make_plan(imagined_machine("l2:4(size=1048576) core:1 pu:2"),
                              {.probes = {"curve"}, .accesses = {"copy"}});
  const Step level = step_in(plan, "curve/copy-l2");
  CHECK(level.space.shapes == std::vector<std::size_t>{4});
  CHECK(step_in(plan, "curve/copy-hot").space.shapes == level.space.shapes);
  CHECK(unmeasured(level).front().footprint_bytes == 2 * mib);
  CHECK_FALSE(unmeasured(level).front().exceeds_cache);
}

TEST_CASE("latency is chased from a CPU that has memory of its own") {
  Machine machine = imagined_machine("numa:2 core:2 pu:1");
  for (Cpu& cpu : machine.topology.cpus) {
    if (cpu.node == 0U) cpu.node.reset();
  }
  const Plan plan = full_plan(machine);
  for (const char* name : {"latency/huge-pages", "latency/small-pages", "loaded-latency/read"}) {
    CHECK(step_in(plan, name).what.layout.shares.back().node == 1U);
  }
  CHECK(plan.workers(step_in(plan, "latency/huge-pages"), 1).front().node == 1U);
}

TEST_CASE("under a memory policy, no figure is given as a node's own") {
  const Limits bound{.memory_policy = MemoryPolicy{PolicyMode::interleave, {0, 1}}};
  const Plan plan = full_plan(imagined_machine("numa:2 l3:1 core:2 pu:1", {}, bound));
  for (const char* name : {"numa/bandwidth", "numa/latency", "numa/clusters"}) {
    CHECK(is_obstructed(result_in(plan, name)));
  }
  CHECK_THAT(step_in(plan, "bandwidth/read").warnings.at(0), mentions("interleave on nodes 0-1"));
}

TEST_CASE("a policy that moves no page leaves the clusters measured") {
  const Limits local{.memory_policy = MemoryPolicy{PolicyMode::bind, {0}}};
  const Plan plan =
      full_plan(imagined_machine("numa:2 l3:2 core:2 pu:1", {.cpus = {.max = 4}}, local));
  CHECK(result_in(plan, "numa/clusters").reason().empty());
  CHECK(is_obstructed(result_in(plan, "numa/latency")));
}

TEST_CASE("while a pair is timed, the other workers keep their clocks up, but not its siblings") {
  const Machine machine = imagined_machine("core:3 pu:2");
  CHECK(core_to_core::awake_beside(machine.topology.cpus, first_workers(6), 0, 1) ==
        WorkerSet{0, 1, 2, 5});
  CHECK(core_to_core::awake_beside(machine.topology.cpus, first_workers(6), 0, 3) ==
        first_workers(6));
}

TEST_CASE("no large cloud machine needs more than 20 GiB") {
  const std::filesystem::path folder = real_topologies() / "../real/large-topologies";
  if (!std::filesystem::exists(folder)) SKIP("no descriptions of real machines");
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".xml") continue;
    CAPTURE(entry.path());
    const Machine machine = usable_machine(topology_from_xml(entry.path()), {}, {});
    CHECK(full_plan(machine).footprint() <= 20 * gib);
    CHECK(machine.topology.model != "unknown CPU");
  }
}

TEST_CASE("every real machine gets a full plan within its budget and its memory") {
  if (!std::filesystem::exists(real_topologies())) SKIP("no descriptions of real machines");
  const Machine machine =
      real_machine(GENERATE("core-i7-1370p", "epyc-9654-2s", "hbm-dram-nvm", "nvidia-gb10",
                            "restricted-cpusets", "sgi-24s", "xeon-6140-2s"));
  const Plan plan = full_plan(machine);
  Seconds time{};
  std::multiset<ResultId> ids;
  for (const Step& step : plan.steps) {
    CAPTURE(machine.topology.model, step.id.text());
    time += step.allowance.search + step.allowance.measure.most;
    for (const Result& result : unmeasured(step)) ids.insert(result.id);
    CHECK(ids.count(step.id) == 1);
    CHECK((step.what.skipped() || step.allowance.measure.least > least_kept_span));
  }
  CHECK(time <= Seconds(60));
  CHECK((machine.topology.memory == 0 || plan.footprint() <= machine.topology.memory / 2));
}

TEST_CASE("each kind of core has a peak, and each memory a column, with CPUs or without") {
  if (!std::filesystem::exists(real_topologies())) SKIP("no descriptions of real machines");
  const Plan hybrid = full_plan(real_machine("core-i7-1370p"));
  CHECK(hybrid.cpus(step_in(hybrid, "compute/f64-kind1"), 1) == std::vector<CpuId>{12});
  CHECK(step_in(hybrid, "compute/f32").space.landmarks == std::vector<std::size_t>{14, 6});

  Machine small = hybrid.machine;
  small.limits.quota = {2, Seconds(0.1)};
  CHECK_FALSE(result_in(full_plan(small), "compute/f32-kind1").reason().empty());
  CHECK_THAT(
      step_in(full_plan(real_machine("restricted-cpusets")), "numa/latency").what.warnings.at(0),
      mentions("6 of 10"));

  const Machine tiered = real_machine("hbm-dram-nvm");
  const numa::NodeGrid grid = numa::plan_grid(tiered.topology, tiered.topology.cpus);
  CHECK(grid.columns.size() == tiered.topology.nodes.size());
  CHECK(grid.rows.size() < grid.columns.size());
  for (const numa::NodeGrid::Column& column : grid.columns) {
    const CpuId nearest =
        tiered.topology.cpus.at(grid.rows.at(column.rows.front()).worker_set.front()).id;
    CHECK(std::ranges::count(column.node.near, nearest) == 1);
  }
}

TEST_CASE("the pairs of a large machine are a sample of every sort, and it says so") {
  const Machine machine = imagined_machine("pack:2 l3:12 numa:1 core:8 pu:2");
  const std::vector<Cpu> cpus =
      cpus_of(machine.topology.cpus, core_to_core::paired_workers(machine.topology.cpus));
  CHECK(cpus.size() == 32);
  CHECK(group_by(cpus, &Cpu::core).size() == 31);
  CHECK(group_by(cpus, &Cpu::cluster).size() == 24);
  CHECK(group_by(group_by(cpus, &Cpu::cluster).front(), &Cpu::core).size() == 2);

  const Plan plan = full_plan(machine);
  CHECK_THAT(unmeasured(step_in(plan, "core-to-core/latency")).front().warnings.at(0),
             mentions("32 of the 384"));
  CHECK_THAT(unmeasured(step_in(plan, "numa/latency")).front().warnings.back(),
             mentions("48 of 576"));
  CHECK(unmeasured(step_in(plan, "numa/bandwidth")).back().id ==
        id_of("cpu/numa/node23-bandwidth"));
  CHECK(unmeasured(step_in(plan, "numa/clusters")).size() == 25);
}

TEST_CASE("a node whose pages landed elsewhere gives no figure, and a slow one stands out") {
  const Machine machine = imagined_machine("numa:4 core:2 pu:1");
  const numa::NodeGrid grid = numa::plan_grid(machine.topology, machine.topology.cpus);
  const std::vector<double> rates{100, 1, 2, 3, 80, 4, 5, 6, 100, 7, 8, 9, 101, 10, 11, 12};
  const std::vector<Residency> landed{{{}, 0.0}, {{}, 0.01}, {{}, 0.5}, {}};
  const std::vector<Reading> readings = numa::grid_readings(grid, "B/s", "v", rates, landed);

  const Matrix matrix = present(readings.at(0).charts.matrix);
  CHECK(matrix.values.at(1) == std::vector<std::optional<double>>{1, 80, {}, 11});
  CHECK(readings.at(0).points.size() == 12);
  CHECK(readings.at(1).warnings.empty());
  CHECK_THAT(present(readings.at(3).no_figure).reason,
             mentions("50% of the pages meant for node 2"));
  CHECK_THAT(readings.at(4).warnings.at(0), mentions("unchecked"));
}

TEST_CASE("a node with no workers gives no figure unless its pages are known to be there") {
  const Machine machine = imagined_machine("numa:2 core:2 pu:1", {.cpus = {.max = 2}});
  const numa::NodeGrid grid = numa::plan_grid(machine.topology, machine.topology.cpus);
  const auto far_cell = [&](const Residency& far) {
    const auto readings =
        numa::grid_readings(grid, "s", "v", std::array{1.0, 2.0}, std::array{Residency{}, far});
    return present(readings.at(0).charts.matrix).values.at(0).at(1);
  };
  CHECK(far_cell({{}, 0.0}) == 2.0);
  CHECK_FALSE(far_cell({}));
}

TEST_CASE("each cluster has a reading on its own CPUs") {
  const Machine machine = imagined_machine("l3:4 core:2 pu:1", {.cpus = {.max = 7}});
  const auto& cpus = machine.topology.cpus;
  const auto readings = numa::cluster_readings(sorted_groups(cpus, &Cpu::cluster), cpus, "v",
                                               std::array{50.0, 30.0, 50.0, 25.0});
  CHECK(present(readings.front().charts.series).points.at(1).y == 30);
  CHECK(cpu_ids(cpus_of(cpus, readings.at(2).worker_set)) == std::vector<CpuId>{2, 3});
}

}  // namespace
}  // namespace cubeprobe::probes
