#include "lib/machine/machine.hpp"

#include "lib/base/error.hpp"
#include "lib/base/number_list.hpp"
#include "lib/machine/discover.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

// Two packages of two clusters of two cores of two CPUs.
std::string sliced(const Slices& slices) {
  return format_number_list(
      cpu_ids(imagined_machine("pack:2 l3:2 core:2 pu:2", slices).topology.cpus));
}

TEST_CASE("each slice picks from what the ones before it left, and a max of 0 means all") {
  CHECK(sliced({}) == "0-15");
  CHECK(sliced({.packages = {.skip = 1}}) == "8-15");
  CHECK(sliced({.packages = {.max = 1}}) == "0-7");
  CHECK(sliced({.packages = {.max = 99}}) == "0-15");
  CHECK(sliced({.clusters = {1, 2}}) == "4-11");
  CHECK(sliced({.packages = {.skip = 1}, .clusters = {.skip = 1}, .cpus = {1, 2}}) == "13-14");
  CHECK(sliced({.max_workers = 4}) == "0,4,8,12");
  CHECK(sliced({.cpu_list = std::vector<CpuId>{9, 3, 12}, .packages = {.skip = 1}}) == "9,12");
  CHECK(sliced({.core_kind = CoreKind::fast}) == "0-15");
}

TEST_CASE("skipping all there is, or naming a CPU that isn't there, is an error") {
  CHECK_THROWS_WITH(sliced({.packages = {.skip = 2}}), mentions("--skip-packages 2"));
  CHECK_THROWS_WITH(sliced({.clusters = {.skip = 4}}), mentions("only 4 clusters"));
  CHECK_THROWS_AS(sliced({.cpus = {.skip = 16}}), UsageError);
  CHECK_THROWS_WITH(sliced({.cpu_list = std::vector<CpuId>{1, 16}}), mentions("names 16"));
}

TEST_CASE("with no hierarchy there is one package with one cluster") {
  const Topology topology = topology_from_description("pu:6");
  CHECK(group_by(topology.cpus, &Cpu::package).size() == 1);
  CHECK(group_by(topology.cpus, &Cpu::cluster).size() == 1);
  CHECK(group_by(topology.cpus, &Cpu::core).size() == 6);
}

TEST_CASE("caches are told apart as private and shared, and each is counted once") {
  const Topology topology =
      topology_from_description("l3:2(size=33554432) l2:4(size=1048576) core:1 pu:2");
  CHECK(count_caches(topology.cpus) ==
        std::vector<CacheCount>{{2, mib, false, 8}, {3, 32 * mib, true, 2}});
  CHECK(cache_bytes(topology.cpus) == 72 * mib);
}

TEST_CASE("the full launch is capped by the quota, rounded down, but is at least 1") {
  const auto under = [](double quota) {
    return full_launch(imagined_machine("pu:8", {}, {.quota = CpuQuota{quota}}));
  };
  CHECK(under(2.9) == 2);
  CHECK(under(0.1) == 1);
  CHECK(under(64) == 8);
}

}  // namespace
}  // namespace cubeprobe
