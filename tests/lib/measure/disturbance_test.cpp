#include "lib/measure/disturbance.hpp"

#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("load, stolen time and lost CPU time each mean busy, but a quota is named as that") {
  const Topology topology = imagined_machine("pu:4").topology;
  const Seconds second(1);
  CHECK(
      judge_disturbance({.wall = second, .others = second / 10}, 0.97, topology).warnings.empty());
  CHECK(judge_disturbance({.wall = second, .others = second}, 1, topology).busy);
  CHECK(judge_disturbance({.wall = second, .stolen = second}, 1, topology).busy);
  CHECK(judge_disturbance({.wall = second}, 0.5, topology).busy);

  const Disturbance quota =
      judge_disturbance({.wall = second, .throttled_periods = 4}, 0.5, topology);
  CHECK(quota.throttled);
  CHECK_FALSE(quota.busy);
  CHECK_THAT(quota.warnings.at(0), mentions("quota"));
}

TEST_CASE("the warning of a busy machine is as true of a latency as of a rate") {
  const Disturbance busy =
      judge_disturbance({.wall = Seconds(1)}, 0.5, imagined_machine("pu:2").topology);
  CHECK_THAT(busy.warnings.at(0), mentions("The hardware may do better."));
}

TEST_CASE("a few of the kernel's ticks in a short measurement are not load") {
  const Activity brief{.wall = Seconds(0.01), .others = Seconds(0.02)};
  CHECK_FALSE(judge_disturbance(brief, 1, imagined_machine("pu:2").topology).busy);
}

}  // namespace
}  // namespace cubeprobe
