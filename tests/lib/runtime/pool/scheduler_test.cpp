#include <deque>
#include <random>
#include <thread>

#include "lib/base/error.hpp"
#include "lib/machine/affinity.hpp"
#include "lib/runtime/pool/barrier.hpp"
#include "lib/runtime/pool/task_stream.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

using enum SchedulerKind;

void await(const std::atomic<bool>& flag) {
  while (!flag.load()) std::this_thread::yield();
}

// Worker 0's tasks run only while the caller waits, which lets these tests hold a stream back.

TEST_CASE("only the naive scheduler waits for a task that isn't ready") {
  const SchedulerKind kind = GENERATE(naive, aside, dispatcher);
  Pool pool(some_cpus(2), {.scheduler = kind});
  std::string order;
  std::atomic<bool> started = false;
  const auto noting = [&](char name) {
    return Job{2, Placement::pinned, [&, name](std::size_t unit, std::size_t) {
                 if (unit == 0) return;
                 order += name;
                 started = true;
               }};
  };
  const Job held{1, Placement::pinned, [](std::size_t, std::size_t) {}};
  const Job blocked = noting('b');
  const Job free = noting('f');
  TaskStream first(pool);
  TaskStream second(pool);
  first.submit(held);
  first.submit(blocked);
  second.submit(free);
  if (kind != naive) await(started);
  first.wait();
  second.wait();
  CHECK(order == (kind == naive ? "bf" : "fb"));
}

TEST_CASE("only the dispatcher moves units to the least-loaded worker, and never pinned ones") {
  const SchedulerKind kind = GENERATE(naive, aside, dispatcher);
  const Placement placement = GENERATE(Placement::anywhere, Placement::pinned);
  Pool pool(some_cpus(3), {.scheduler = kind});
  std::vector<std::size_t> workers(3);
  const Job load{2, Placement::pinned, [](std::size_t, std::size_t) {}};
  const Job job{3, placement,
                [&](std::size_t unit, std::size_t worker) { workers[unit] = worker; }};
  TaskStream busy(pool);
  TaskStream other(pool);
  for (int count = 0; count < 6; ++count) busy.submit(load);
  other.submit(job);
  other.wait();
  const bool moved = kind == dispatcher && placement == Placement::anywhere;
  CHECK(workers == (moved ? std::vector<std::size_t>{2, 2, 2} : std::vector<std::size_t>{0, 1, 2}));
}

TEST_CASE("a cube larger than the pool grows the dispatcher's, and is refused by the others") {
  const std::vector<CpuId> cpus = some_cpus(2);
  const SchedulerKind kind = GENERATE(naive, aside, dispatcher);
  Pool pool(cpus, {.scheduler = kind});
  Barrier barrier(5, true);
  std::vector<std::vector<CpuId>> masks(5);
  const Job cube{5, Placement::together, [&](std::size_t unit, std::size_t) {
                   barrier.arrive_and_wait();
                   masks[unit] = thread_affinity();
                 }};
  TaskStream stream(pool);
  if (kind == dispatcher) {
    stream.submit(cube);
    stream.wait();
    CHECK(masks ==
          std::vector<std::vector<CpuId>>{{cpus[0]}, {cpus[1]}, {cpus[0]}, {cpus[1]}, {cpus[0]}});
  } else {
    CHECK_THROWS_AS(stream.submit(cube), Unavailable);
    CHECK_NOTHROW(stream.wait());
  }
  CHECK(pool.size() == (kind == dispatcher ? 5 : 2));
}

TEST_CASE("a stream reports its first failure once, and leaves the other streams alone") {
  Pool pool(some_cpus(3), {});
  const auto failing = [](const char* message) {
    return Job{3, Placement::anywhere,
               [=](std::size_t, std::size_t) { throw std::runtime_error(message); }};
  };
  const Job early = failing("early");
  const Job late = failing("late");
  const Job sound{3, Placement::anywhere, [](std::size_t, std::size_t) {}};
  TaskStream stream(pool);
  TaskStream other(pool);
  stream.submit(early);
  other.submit(sound);
  stream.submit(late);
  CHECK_NOTHROW(other.wait());
  CHECK_THROWS_WITH(stream.wait(), "early");
  CHECK_NOTHROW(stream.wait());
}

// Each unit checks that all of the last job has run, through plain memory. So ThreadSanitizer sees
// any gap in the ordering, even one that does no harm this time.
struct Chain {
  struct Link {
    Link(std::size_t units, Placement placement)
        : barrier(units, true), job{units, placement}, done(units) {}
    Barrier barrier;
    Job job;
    std::vector<int> done;
  };

  Chain(Pool& pool, std::atomic<int>& fault_count)
      : faults(fault_count), stream(std::make_unique<TaskStream>(pool)) {}

  void extend(std::size_t units, Placement placement) {
    const Link* const before = links.empty() ? nullptr : &links.back();
    Link& link = links.emplace_back(units, placement);
    link.job.run = [this, before, &link](std::size_t unit, std::size_t) {
      if (before != nullptr && before->done[unit % before->done.size()] != 1) ++faults;
      ++link.done[unit];
      if (link.job.placement != Placement::together) return;
      link.barrier.arrive_and_wait();
      if (link.done[(unit + 1) % link.done.size()] != 1) ++faults;
    };
    stream->submit(link.job);
  }

  std::atomic<int>& faults;
  std::deque<Link> links;
  std::unique_ptr<TaskStream> stream;
};

TEST_CASE("mixed streams, barriers, growth and shutdown keep their order on crowded CPUs") {
  const std::uint32_t seed = GENERATE(range(0U, 36U));
  std::mt19937 random(seed);
  const auto kind = static_cast<SchedulerKind>(seed % 3);
  const std::size_t workers = 1 + random() % 6;
  Pool pool(some_cpus(workers),
            {.spin = seed % 4 == 0 ? Switch::on : Switch::off, .scheduler = kind});
  std::atomic<int> faults = 0;
  std::deque<Chain> chains;
  for (std::size_t count = 1 + random() % 12; count > 0; --count) chains.emplace_back(pool, faults);

  for (std::size_t launch = 0; launch < 400; ++launch) {
    Chain& chain = chains[random() % chains.size()];
    const auto placement = static_cast<Placement>(random() % 3);
    // Some jobs overflow the queues, and the cubes grow for as long as the test runs.
    std::size_t most = launch % 50 == 0 ? 3 * TaskQueue::capacity * workers : 2 * workers;
    if (placement == Placement::together) most = workers + (kind == dispatcher ? launch / 80 : 0);
    chain.extend(1 + random() % most, placement);
    if (random() % 40 == 0) chain.stream->wait();
    if (random() % 60 == 0) chain.stream = std::make_unique<TaskStream>(pool);
  }
  for (Chain& chain : chains) {
    chain.stream.reset();  // With work still queued.
    for (const Chain::Link& link : chain.links)
      faults += link.done == std::vector(link.done.size(), 1) ? 0 : 1;
  }
  CAPTURE(seed);
  CHECK(faults == 0);
}

}  // namespace
}  // namespace cubeprobe
