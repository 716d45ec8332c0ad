#include "probes/engine/plan.hpp"

#include "lib/base/error.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes {
namespace {

constexpr const char* small_caches = "numa:1(memory=68719476736) l3:1(size=8388608) core:4 pu:1";
constexpr const char* large_caches = "numa:2(memory=68719476736) l3:4(size=33554432) core:2 pu:1";

Plan triad_plan(const Machine& machine, Request request = {}) {
  request.probes = {"bandwidth"};
  request.accesses = {"triad"};
  return make_plan(machine, request);
}

TEST_CASE("each array is at least 256 MiB, and on each node four times that node's caches") {
  const Plan small = triad_plan(imagined_machine(small_caches));
  CHECK(small.footprint() == 768 * mib);
  CHECK(small.steps.at(0).id == id_of("cpu/bandwidth/triad"));
  CHECK(small.steps.at(0).warnings.empty());

  const Layout large = triad_plan(imagined_machine(large_caches)).steps.at(0).what.layout;
  REQUIRE(large.shares.size() == 2);
  CHECK(large.shares[0].array_bytes == 512 * mib);
  CHECK(large.shares[1].node == 1U);
  CHECK(large.exceeds_cache());
}

TEST_CASE("a cache counts once, and only as far as the workers can plausibly use it") {
  const auto array_bytes = [](const std::string& description, const Limits& limits = {}) {
    return triad_plan(imagined_machine(description, {}, limits)).footprint() / 3;
  };
  // Four nodes share this L3.
  CHECK(array_bytes("l3:1(size=128MiB) numa:4(memory=64GiB) core:8 pu:1") == 512 * mib);
  // A hypervisor shows its host's L3 to each vCPU.
  CHECK(array_bytes("numa:1(memory=512GiB) l3:320(size=16MiB) core:1 pu:1") == 2560 * mib);
  CHECK(array_bytes("numa:1(memory=512GiB) l3:1(size=480MiB) core:96 pu:1",
                    {.quota = CpuQuota{2, Seconds(0.1)}}) == 256 * mib);
}

TEST_CASE("where no last level is reported, a small size is still known to be a cache's") {
  const Machine machine = imagined_machine("numa:1(memory=64GiB) l2:2(size=512KiB) core:1 pu:1");
  CHECK_FALSE(triad_plan(machine, {.size = 24 * mib}).steps.at(0).what.layout.exceeds_cache());
  CHECK(triad_plan(machine).steps.at(0).what.layout.exceeds_cache());
}

TEST_CASE("a memory-side cache is outgrown, or if it is too large its rate is not memory's") {
  Machine machine = imagined_machine(small_caches);
  machine.topology.nodes.front().memory_side_cache = gib;
  CHECK(triad_plan(machine).footprint() > 12 * gib);
  CHECK(triad_plan(machine).steps.at(0).what.layout.exceeds_cache());
  machine.topology.nodes.front().memory_side_cache = 16 * gib;
  const Step step = triad_plan(machine).steps.at(0);
  CHECK_FALSE(step.what.layout.exceeds_cache());
  CHECK_THAT(step.warnings.at(0), mentions("16 GiB memory-side cache"));
}

TEST_CASE("a plain loop's counts give each cluster and node an equal share") {
  const auto counts = [](const std::string& description) {
    return triad_plan(imagined_machine(description)).steps.at(0).space.even_counts;
  };
  CHECK(counts("numa:2 l3:3 core:4 pu:2") == std::vector<std::size_t>{6, 12, 18, 24, 48});
  CHECK(counts("l3:1 numa:4 core:2 pu:1") == std::vector<std::size_t>{4, 8});
}

TEST_CASE("a node with no worker gets no memory") {
  const Plan plan =
      triad_plan(imagined_machine(large_caches), {.workers = std::vector<std::size_t>{1}});
  CHECK(plan.steps.at(0).what.layout.shares.size() == 1);
  CHECK(plan.steps.at(0).forced);
}

TEST_CASE("a memory limit caps the footprint at half, and arrays too small for the caches warn") {
  const Plan plan = triad_plan(imagined_machine(large_caches, {}, {.memory = 3 * gib}));
  CHECK(plan.footprint() == 1536 * mib);
  CHECK_FALSE(plan.steps.at(0).what.layout.exceeds_cache());
  CHECK_THAT(plan.steps.at(0).warnings.at(0), mentions("capped"));
  CHECK_THAT(plan.steps.at(0).warnings.at(1), mentions("the cache's and not memory's"));
}

TEST_CASE("memory that is installed but not free is refused, and never changes the workload") {
  const Plan plan = triad_plan(imagined_machine(small_caches, {}, {.free_memory = 700 * mib}));
  CHECK(plan.footprint() == 768 * mib);
  CHECK_THROWS_AS(require_free_memory(plan), Unavailable);
}

TEST_CASE("a node that is full is refused by name, however much the others have free") {
  const Limits limits{.free_memory = 60 * gib, .free_on_node = {{0, 59 * gib}, {1, gib}}};
  CHECK_THROWS_WITH(require_free_memory(triad_plan(imagined_machine(large_caches, {}, limits))),
                    mentions("NUMA node 1"));
  CHECK_NOTHROW(
      require_free_memory(triad_plan(imagined_machine(large_caches, {.max_workers = 1}, limits))));
}

TEST_CASE("a size is the total of the arrays, in 64 bits, and must suit the machine") {
  const Machine machine = imagined_machine(large_caches);
  CHECK(triad_plan(machine, {.size = 96 * gib}).footprint() == 96 * gib);
  CHECK(triad_plan(machine, {.size = 1'000'000}).footprint() == 999'936);
  CHECK_THROWS_AS(triad_plan(machine, {.size = 129 * gib}), Unavailable);
  CHECK_THROWS_WITH(triad_plan(machine, {.size = 1000}), mentions("too small"));
  CHECK_THROWS_AS(triad_plan(machine, {.workers = std::vector<std::size_t>{17}}), UsageError);
}

TEST_CASE("a size must fit the nodes that have workers") {
  CHECK_THROWS_WITH(
      triad_plan(imagined_machine(large_caches, {.max_workers = 1}), {.size = 96 * gib}),
      mentions("NUMA node 0"));
}

TEST_CASE("reductions share a read ceiling, which for a small tensor is a read of its size") {
  Request request{.probes = {"reduce"}, .accesses = {"read"}, .budget = Seconds(8)};
  request.reductions = {.ops = {ReduceOp::min, ReduceOp::max},
                        .shapes = {{8192, 8192}, {64, 1000}}};
  const auto ceilings = [&] {
    const Plan plan = make_plan(imagined_machine(small_caches), request);
    std::vector<std::string> found;
    Seconds time{};
    for (const Step& step : plan.steps) {
      time += step.time();
      if (!step.depends_on) continue;
      const Step& read = *std::ranges::find(plan.steps, *step.depends_on, &Step::id);
      found.push_back(read.what.result.name + (read.yardstick ? " apart" : ""));
    }
    CHECK(plan.steps.size() == 6);
    CHECK(time.count() == Approx(8).epsilon(0.04));
    return found;
  };
  using Names = std::vector<std::string>;
  CHECK(ceilings() == Names{"read apart", "read apart", "read-245760 apart", "read-245760 apart"});
  request.probes.emplace_back("bandwidth");
  CHECK(ceilings() == Names{"read", "read", "read-245760 apart", "read-245760 apart"});
}

TEST_CASE("a quota caps the worker counts") {
  const Limits limits{.quota = CpuQuota{6.5, Seconds(0.1)}};
  CHECK(triad_plan(imagined_machine(large_caches, {}, limits)).steps.at(0).space.shapes ==
        std::vector<std::size_t>{6, 3, 1});
}

TEST_CASE("real machines get footprints that suit their caches and memory") {
  if (!std::filesystem::exists(real_topologies())) SKIP("no descriptions of real machines");
  CHECK(triad_plan(real_machine("epyc-9654-2s")).footprint() >= 768 * mib * 4 * 3);
  const Plan capped = triad_plan(real_machine("hbm-dram-nvm"));
  CHECK(capped.footprint() <= 6 * gib);
  CHECK_THAT(capped.steps.at(0).warnings.at(0), mentions("capped"));
  CHECK(triad_plan(real_machine("sgi-24s")).steps.at(0).what.layout.shares.size() == 24);
}

}  // namespace
}  // namespace cubeprobe::probes
