#include "probes/plan.hpp"

#include "lib/core/error.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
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
  CHECK(small.steps.at(0).id == "cpu/bandwidth/triad");
  CHECK(small.steps.at(0).warnings.empty());

  const Layout large = triad_plan(imagined_machine(large_caches)).steps.at(0).what.layout;
  REQUIRE(large.shares.size() == 2);
  CHECK(large.shares[0].array_bytes == 512 * mib);
  CHECK(large.shares[1].node == 1U);
  CHECK(large.exceeds_cache());
}

TEST_CASE("a node with no worker gets no memory") {
  const Plan plan =
      triad_plan(imagined_machine(large_caches), {.workers = std::vector<std::size_t>{1}});
  CHECK(plan.steps.at(0).what.layout.shares.size() == 1);
  CHECK(plan.steps.at(0).what.forced);
}

TEST_CASE("a memory limit caps the footprint at its half, and a broken cache rule is warned of") {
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
      time += step.allowance.search + step.allowance.measure.most;
      if (!step.ceiling) continue;
      const Step& read = plan.steps.at(*step.ceiling);
      found.push_back(read.what.name + (read.yardstick ? " apart" : ""));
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

TEST_CASE("a quota caps the shapes") {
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
}  // namespace cubeprobe
