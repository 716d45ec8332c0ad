#include "lib/machine/memory.hpp"

#include <unistd.h>

#include "lib/machine/pages.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

Machine two_nodes_within(const Limits& limits, const Slices& slices = {}) {
  return imagined_machine("numa:2(memory=8GiB) core:2 pu:1", slices, limits);
}

TEST_CASE("the memory policy is read as the kernel writes it") {
  const ScratchFolder root;
  const auto policy = [&](const std::string& text) {
    root.write("proc/self/numa_maps", "5500 bind:7 anon=1\n7ffc " + text + " stack anon=3 N0=3\n");
    return read_memory_policy(root.path());
  };
  CHECK_FALSE(policy("default"));
  CHECK_FALSE(policy("local"));
  CHECK(policy("bind:1") == MemoryPolicy{PolicyMode::bind, {1}});
  CHECK(policy("interleave=static:0-1,4") == MemoryPolicy{PolicyMode::interleave, {0, 1, 4}});
  CHECK(policy("prefer (many):2-3") == MemoryPolicy{PolicyMode::preferred_many, {2, 3}});
}

TEST_CASE("a policy is another workload only if it moves pages, and remote workers are named") {
  const Limits bound{.memory_policy = MemoryPolicy{PolicyMode::bind, {1}}};
  CHECK_FALSE(policy_as_workload(two_nodes_within(bound, {.cpus = {.skip = 2}})));
  const Machine far = two_nodes_within(bound, {.cpus = {.max = 2}});
  CHECK(policy_as_workload(far) == "bind on node 1");
  CHECK(allowed_memory(far) == 8 * gib);
  CHECK_THAT(memory_warnings(far, far.topology.cpus).back(), mentions("remote for all workers"));
  const Machine both = two_nodes_within(bound);
  CHECK(remote_workers(both, both.topology.cpus) == 2);
}

TEST_CASE("a node can give its clean page cache, but not its dirty pages or the kernel's reserve") {
  const ScratchFolder root;
  root.write("sys/devices/system/node/has_memory", "0-1\n");
  root.write("sys/devices/system/node/node0/meminfo", "Node 0 MemFree: 1024 kB\n");
  root.write(
      "sys/devices/system/node/node1/meminfo",
      "Node 1 MemFree: 102400 kB\nNode 1 Active(file): 204800 kB\n"
      "Node 1 Inactive(file): 409600 kB\nNode 1 Dirty: 102400 kB\nNode 1 Shmem: 999999 kB\n");
  root.write("proc/zoneinfo",
             "Node 1, zone   Normal\n        high     256\n        managed  99999\n"
             "        protection: (0, 0, 0)\n");
  const Bytes reserve = 256 * static_cast<Bytes>(sysconf(_SC_PAGESIZE));
  CHECK(read_node_room(root.path()).at(1).unused == 100 * mib - reserve);
  CHECK(read_node_room(root.path()).at(1).available == 600 * mib - reserve);
}

TEST_CASE("what a binding or a cpuset allows must hold the whole sweep") {
  const std::vector<MemoryNeed> anywhere{{std::nullopt, 2 * gib}};
  Limits limits{.free_memory = 8 * gib, .free_on_node = {{0, 7 * gib}, {1, gib}}};
  CHECK_NOTHROW(require_free_memory(two_nodes_within(limits), anywhere, 4));
  SECTION("binding") {
    limits.memory_policy = MemoryPolicy{PolicyMode::bind, {1}};
  }
  SECTION("cpuset") {
    limits.forbidden_nodes = {0};
  }
  CHECK_THROWS_WITH(require_free_memory(two_nodes_within(limits), anywhere, 4),
                    mentions("NUMA node 1"));
}

TEST_CASE("huge pages have the kernel's size, and rounding up to them counts against free memory") {
  const ScratchFolder root;
  root.write("sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "536870912\n");
  const Bytes huge = read_huge_page_bytes(root.path());
  CHECK(page_granule(300 * mib, huge) == 512 * mib);
  CHECK(page_granule(4 * mib, huge) == 2 * mib);
  const std::vector<MemoryNeed> array{{0, 600 * mib}};
  CHECK_NOTHROW(require_free_memory(
      two_nodes_within({.free_memory = gib, .huge_page_bytes = 2 * mib}), array, 4));
  CHECK_THROWS(require_free_memory(two_nodes_within({.free_memory = gib, .huge_page_bytes = huge}),
                                   array, 4));
  root.write("sys/kernel/mm/transparent_hugepage/enabled", "always madvise [never]\n");
  CHECK(read_huge_page_bytes(root.path()) == 0);
}

}  // namespace
}  // namespace cubeprobe
