#include "lib/machine/placement.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "lib/base/number_list.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

using Counts = std::vector<std::size_t>;

// How many of the first `workers` CPUs each package, node, cluster or core has.
template <typename Key>
Counts spread_over(const Machine& machine, std::size_t workers, Key Cpu::* member) {
  Counts sizes;
  for (const auto& group : group_by(first_cpus(machine, workers), member)) {
    sizes.push_back(group.size());
  }
  return sizes;
}

TEST_CASE("shapes are the full launch and its halvings, five at most") {
  CHECK(halvings(16) == Counts{16, 8, 4, 2, 1});
  CHECK(halvings(128) == Counts{128, 64, 32, 16, 8});
  CHECK(halvings(3) == Counts{3, 1});
  CHECK(halvings(1) == Counts{1});
}

TEST_CASE("every prefix of the order is spread evenly, and takes no sibling before a free core") {
  std::mt19937 random(GENERATE(range(0U, 20U)));
  const auto up_to = [&](unsigned most) -> std::size_t { return 1 + random() % most; };
  const Machine machine = imagined_machine(fmt::format(
      "pack:{} numa:{} l3:{} core:{} pu:{}", up_to(3), up_to(2), up_to(3), 1 + up_to(3), up_to(2)));
  const std::size_t cpus = machine.topology.cpus.size();
  CHECK(spread_over(machine, cpus, &Cpu::id).size() == machine.topology.installed_cpus);
  const auto even = [&](std::size_t workers, auto member) {
    Counts sizes = spread_over(machine, workers, member);
    sizes.resize(spread_over(machine, cpus, member).size());
    return std::ranges::max(sizes) - std::ranges::min(sizes) <= 1;
  };
  for (std::size_t workers = 1; workers <= cpus; ++workers) {
    CHECK(even(workers, &Cpu::package));
    CHECK(even(workers, &Cpu::node));
    CHECK(even(workers, &Cpu::cluster));
    CHECK(even(workers, &Cpu::core));
  }
}

TEST_CASE("fast cores come before slow ones, wherever their ids lie") {
  std::vector<Cpu> cpus;
  for (unsigned id = 0; id < 4; ++id)
    cpus.push_back({.id = id, .core = id, .kind = id < 2 ? 1U : 0U});
  CHECK(cpu_ids(placement_order(cpus)) == std::vector<CpuId>{2, 3, 0, 1});
}

TEST_CASE("real machines get the placements that their hardware calls for") {
  if (!std::filesystem::exists(real_topologies())) SKIP("no descriptions of real machines");
  SECTION("two EPYC 9654") {
    const Machine machine = real_machine("epyc-9654-2s");
    CHECK(halvings(full_launch(machine)) == Counts{384, 192, 96, 48, 24});
    CHECK(spread_over(machine, 192, &Cpu::core) == Counts(192, 1));
    CHECK(spread_over(machine, 24, &Cpu::cluster) == Counts(24, 1));
    CHECK(count_caches(machine.topology.cpus).back() == CacheCount{3, 32 * mib, true, 24});
  }
  SECTION("two Xeon 6140, whose ids alternate between packages") {
    CHECK(spread_over(real_machine("xeon-6140-2s"), 4, &Cpu::package) == Counts{2, 2});
  }
  SECTION("a hybrid Core i7") {
    const Machine machine = real_machine("core-i7-1370p");
    CHECK(format_number_list(cpu_ids(first_cpus(machine, 5))) == "0,2,4,6,8");
    CHECK(landmarks(machine.topology.cpus) == Counts{14, 6});
    const Machine fast = real_machine("core-i7-1370p", {.core_kind = CoreKind::fast});
    CHECK(format_number_list(cpu_ids(fast.topology.cpus)) == "0-11");
  }
  SECTION("an Arm whose CPU 0 is a small core") {
    const Machine machine = real_machine("nvidia-gb10");
    CHECK(format_number_list(cpu_ids(first_cpus(machine, 10))) == "5-9,15-19");
  }
  SECTION("a cpuset with gaps") {
    const Machine machine = real_machine("restricted-cpusets");
    CHECK(format_number_list(cpu_ids(machine.topology.cpus)) == "0-3,5-6,12-15");
  }
  SECTION("24 sockets") {
    CHECK(spread_over(real_machine("sgi-24s"), 24, &Cpu::node) == Counts(24, 1));
  }
}

}  // namespace
}  // namespace cubeprobe
