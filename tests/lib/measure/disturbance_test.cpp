#include "lib/measure/disturbance.hpp"

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

constexpr Seconds one_second(1);

std::optional<Interference> cause(const Activity& during, double cpu_share,
                                  const Exposure& exposure) {
  return judge_disturbance(during, cpu_share, exposure).load.through;
}

TEST_CASE("load, stolen time and lost CPU time each mean busy, but a quota is named as that") {
  const Exposure small{.installed_cpus = 4, .workers = 4};
  CHECK(judge_disturbance({.wall = one_second, .others = one_second / 10}, 0.97, small)
            .warnings.empty());
  CHECK(cause({.wall = one_second, .others = one_second}, 1, small) == Interference::memory);
  CHECK(cause({.wall = one_second, .stolen = one_second}, 1, small) == Interference::hypervisor);
  CHECK(cause({.wall = one_second}, 0.5, small) == Interference::preemption);

  const Disturbance quota =
      judge_disturbance({.wall = one_second, .throttled_periods = 4}, 0.5, small);
  CHECK(quota.doubts.has(Doubt::throttled));
  CHECK_FALSE(quota.busy());
  CHECK_THAT(quota.warnings.at(0), mentions("quota"));
}

TEST_CASE(
    "a core-bound result is disturbed only by work on its own cores, and all load is recorded") {
  const Exposure pod{.installed_cpus = 384, .workers = 2, .core_bound = true};
  const Disturbance elsewhere =
      judge_disturbance({.wall = one_second, .others = 100 * one_second}, 1, pod);
  CHECK_FALSE(elsewhere.busy());
  CHECK(elsewhere.load.other_cpus == 100);
  CHECK(cause({.wall = one_second, .others = one_second, .on_worker_cores = one_second}, 1, pod) ==
        Interference::cores);
}

TEST_CASE("a large machine's daemons are not load") {
  const Activity daemons{.wall = one_second, .others = one_second, .on_worker_cores = one_second};
  CHECK_FALSE(cause(daemons, 0.997, {.installed_cpus = 384, .workers = 384}));
}

TEST_CASE("the warning of a busy machine is as true of a latency as of a rate") {
  CHECK_THAT(judge_disturbance({.wall = one_second}, 0.5, {}).warnings.at(0),
             mentions("The hardware may do better."));
}

TEST_CASE("a few of the kernel's ticks in a short measurement are not load") {
  CHECK_FALSE(cause({.wall = Seconds(0.01), .others = Seconds(0.02)}, 1, {2, 2}));
}

}  // namespace
}  // namespace cubeprobe
