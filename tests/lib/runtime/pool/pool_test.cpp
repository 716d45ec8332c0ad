#include "lib/runtime/pool/pool.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "lib/base/error.hpp"
#include "lib/machine/affinity.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

constexpr CpuId absent_cpu = 8191;

std::vector<std::vector<CpuId>> affinities(Pool& pool) {
  std::vector<std::vector<CpuId>> seen(pool.size());
  pool.run(pool.size(), [&](std::size_t worker) { seen[worker] = thread_affinity(); });
  return seen;
}

TEST_CASE("each worker is pinned, and the caller is worker 0 and gets its affinity back") {
  const std::vector<CpuId> own = thread_affinity();
  std::vector<CpuId> cpus = some_cpus(4);
  std::ranges::reverse(cpus);
  Pool pool(cpus, {});
  CHECK(pool.pinned());
  CHECK(affinities(pool) ==
        std::vector<std::vector<CpuId>>{{cpus[0]}, {cpus[1]}, {cpus[2]}, {cpus[3]}});
  CHECK(thread_affinity() == own);

  std::vector<std::thread::id> first(4);
  std::vector<std::thread::id> second(4);
  pool.run(4, [&](std::size_t worker) { first[worker] = std::this_thread::get_id(); });
  pool.run(4, [&](std::size_t worker) { second[worker] = std::this_thread::get_id(); });
  CHECK(first == second);
  CHECK(first[0] == std::this_thread::get_id());
  CHECK(std::set(first.begin(), first.end()).size() == 4);
}

TEST_CASE("every launch reaches exactly its workers, whether they are polling or asleep") {
  Pool pool(some_cpus(5), {.spin = GENERATE(Switch::on, Switch::off)});
  const Pool::CallerPin caller_pin(pool);
  std::vector<int> runs(5);
  for (std::size_t launch = 0; launch < 1000; ++launch) {
    pool.run(1 + launch % 5, [&](std::size_t worker) { ++runs[worker]; });
    if (launch % 97 == 0) std::this_thread::sleep_for(3 * Pool::idle_poll_time);
  }
  CHECK(runs == std::vector{1000, 800, 600, 400, 200});
  CHECK_THROWS_AS(pool.run(6, [](std::size_t) {}), std::invalid_argument);
}

TEST_CASE("a worker's exception reaches the caller once all have finished, and only once") {
  const std::vector<CpuId> own = thread_affinity();
  const std::size_t thrower = GENERATE(0U, 2U);
  Pool pool(some_cpus(4), {});
  std::vector<int> finished(4);
  const auto task = [&](std::size_t worker) {
    finished[worker] = 1;
    if (worker == thrower || worker == 3) throw std::runtime_error(std::to_string(worker));
  };
  CHECK_THROWS_WITH(pool.run(4, task), std::to_string(thrower));
  CHECK(finished == std::vector{1, 1, 1, 1});
  CHECK(thread_affinity() == own);
  CHECK_NOTHROW(pool.run(4, [](std::size_t) {}));
}

TEST_CASE("workers that a launch leaves out go to sleep, however much they may spin") {
  Pool pool(std::vector<CpuId>(3, thread_affinity().front()), {.spin = Switch::on});
  pool.run(3, [](std::size_t) {});
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!pool.all_asleep() && std::chrono::steady_clock::now() < give_up) {
    pool.run(1, [](std::size_t) { std::this_thread::yield(); });
  }
  CHECK(pool.all_asleep());
}

TEST_CASE("a failed pin is reported and stops the spinning, or is an error if pinning is on") {
  const std::vector<CpuId> own = thread_affinity();
  const std::vector<CpuId> cpus{own.front(), absent_cpu};
  const Pool pool(cpus, {});
  REQUIRE(pool.pin_failures().size() == 1);
  CHECK(pool.pin_failures().front().cpu == absent_cpu);
  CHECK_FALSE(pool.pinned());
  CHECK_FALSE(pool.spins());
  CHECK_THROWS_WITH(Pool(cpus, {.pin = Switch::on}), mentions("CPU 8191"));
  CHECK(thread_affinity() == own);
}

TEST_CASE("auto spins only when pinned and under no quota") {
  CHECK(Pool(some_cpus(2), {}).spins());
  CHECK_FALSE(Pool(some_cpus(2), {.under_quota = true}).spins());
  CHECK_FALSE(Pool(some_cpus(2), {.pin = Switch::off}).spins());
  CHECK_FALSE(Pool(some_cpus(2), {.spin = Switch::off}).spins());
  CHECK(Pool(some_cpus(2), {.pin = Switch::off, .spin = Switch::on, .under_quota = true}).spins());
}

TEST_CASE("unpinned workers may use all of the pool's CPUs, and no others") {
  std::vector<CpuId> cpus = thread_affinity();
  cpus.resize(std::min<std::size_t>(cpus.size(), GENERATE(1U, 2U)));
  Pool pool(cpus, {.pin = Switch::off});
  CHECK(affinities(pool) == std::vector(cpus.size(), cpus));
}

}  // namespace
}  // namespace cubeprobe
