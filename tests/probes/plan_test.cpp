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

  const Layout large = triad_plan(imagined_machine(large_caches)).steps.at(0).layout;
  REQUIRE(large.shares.size() == 2);
  CHECK(large.shares[0].array_bytes == 512 * mib);
  CHECK(large.shares[1].node == 1U);
  CHECK(large.exceeds_cache());
}

TEST_CASE("a node with no worker gets no memory") {
  const Plan plan =
      triad_plan(imagined_machine(large_caches), {.workers = std::vector<std::size_t>{1}});
  CHECK(plan.steps.at(0).layout.shares.size() == 1);
  CHECK(plan.forced);
}

TEST_CASE("a memory limit caps the footprint at its half, and a broken cache rule is warned of") {
  const Plan plan = triad_plan(imagined_machine(large_caches, {}, {.memory = 3 * gib}));
  CHECK(plan.footprint() == 1536 * mib);
  CHECK_FALSE(plan.steps.at(0).layout.exceeds_cache());
  CHECK_THAT(plan.steps.at(0).warnings.at(0), mentions("capped"));
  CHECK_THAT(plan.steps.at(0).warnings.at(1), mentions("not memory's ceiling"));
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

TEST_CASE("a quota caps the shapes") {
  const Limits limits{.quota = CpuQuota{6.5, Seconds(0.1)}};
  CHECK(triad_plan(imagined_machine(large_caches, {}, limits)).space.shapes ==
        std::vector<std::size_t>{6, 3, 1});
}

TEST_CASE("real machines get footprints that suit their caches and memory") {
  if (!std::filesystem::exists(real_topologies())) SKIP("no descriptions of real machines");
  CHECK(triad_plan(real_machine("epyc-9654-2s")).footprint() >= 768 * mib * 4 * 3);
  const Plan capped = triad_plan(real_machine("hbm-dram-nvm"));
  CHECK(capped.footprint() <= 6 * gib);
  CHECK_THAT(capped.steps.at(0).warnings.at(0), mentions("capped"));
  CHECK(triad_plan(real_machine("sgi-24s")).steps.at(0).layout.shares.size() == 24);
}

}  // namespace
}  // namespace cubeprobe
