#include "lib/runtime/pool/nested_pools.hpp"

#include <map>

#include "lib/runtime/pool/dealer.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

constexpr const char* two_packages = "pack:2 l3:2 core:3 pu:1";

std::vector<std::uint64_t> items_of(Dealer& dealer, std::size_t worker, std::uint64_t count) {
  std::vector<std::uint64_t> items;
  dealer.deal(worker, count, [&](std::uint64_t item) { items.push_back(item); });
  return items;
}

TEST_CASE("a worker takes its cluster's items, then its package's, then the rest") {
  // --max-workers 4 leaves one worker in each cluster, dealt across the packages.
  const Machine machine = imagined_machine(two_packages, {.max_workers = 4});
  Dealer dealer(machine.topology.cpus, 1);
  using Items = std::vector<std::uint64_t>;
  CHECK(items_of(dealer, 0, 8) == Items{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(items_of(dealer, 1, 8) == Items{4, 5, 6, 7, 0, 1, 2, 3});
  CHECK(items_of(dealer, 2, 8) == Items{2, 3, 0, 1, 4, 5, 6, 7});
  CHECK(items_of(dealer, 3, 8) == Items{6, 7, 4, 5, 0, 1, 2, 3});
}

TEST_CASE("a cluster's share follows its workers, under the slices") {
  const Machine machine = imagined_machine(two_packages, {.cpus = {.skip = 2, .max = 6}});
  Dealer dealer(machine.topology.cpus, 1);
  std::map<CpuId, std::uint64_t> first_items;
  for (const Cpu& cpu : machine.topology.cpus) {
    first_items[cpu.id] = items_of(dealer, first_items.size(), 60).front();
  }
  CHECK(first_items ==
        std::map<CpuId, std::uint64_t>{{2, 0}, {3, 10}, {4, 10}, {5, 10}, {6, 40}, {7, 40}});
}

TEST_CASE("parallel loops over one range and over two meet each index once") {
  const std::size_t workers = GENERATE(1U, 5U, 12U);
  Pool pool(some_cpus(workers), {.spin = Switch::off});
  const NestedPools pools(pool,
                          imagined_machine(two_packages, {.max_workers = workers}).topology.cpus);
  constexpr std::size_t width = 53;
  std::vector<int> visits(37 * width);
  pools.parallel_for(split_by_size({0, visits.size()}, 100, 16), [&](IndexRange part) {
    for (std::uint64_t at = part.begin; at < part.end; ++at) ++visits[at];
  });
  pools.parallel_for(split_evenly({0, 37}, workers), split_by_size({0, width}, 8),
                     [&](IndexRange rows, IndexRange columns) {
                       for (std::uint64_t row = rows.begin; row < rows.end; ++row) {
                         for (std::uint64_t at = columns.begin; at < columns.end; ++at)
                           visits[row * width + at] += 10;
                       }
                     });
  CHECK(visits == std::vector(visits.size(), 11));

  const auto fail = [](IndexRange) { throw std::runtime_error("a part failed"); };
  CHECK_NOTHROW(pools.parallel_for(split_by_size({7, 7}, 4), fail));
  CHECK_THROWS_WITH(pools.parallel_for(split_by_size({0, 9}, 4), fail), "a part failed");
}

}  // namespace
}  // namespace cubeprobe
