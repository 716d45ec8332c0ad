#include "lib/report/advice.hpp"
#include "lib/report/roofline.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("under a quota smaller than the mask only the count is advice") {
  const auto advice_under = [](double quota) {
    return advise(
        imagined_machine("l3:2 core:2 pu:1", {}, {.quota = CpuQuota{quota, Seconds(0.1)}}), {2});
  };
  CHECK(advice_under(4).cpus == std::vector<CpuId>{0, 2});
  CHECK(advice_under(4).bind);
  CHECK(advice_under(3.5).cpus == std::vector<CpuId>{0, 2, 1, 3});
  CHECK(advice_under(3.5).workers == 2);
  CHECK_FALSE(advice_under(3.5).bind);
}

TEST_CASE("advice that is confined to a mask keeps what it can, and never leaves the mask") {
  const Machine machine = imagined_machine("l3:2 core:2 pu:1");
  const auto within = [&](const std::vector<CpuId>& mask) {
    return confined(advise(machine, {2}), machine, mask);
  };
  CHECK(within({0, 1, 2, 3}).cpus == std::vector<CpuId>{0, 2});
  CHECK(within({1, 2, 3}).cpus == std::vector<CpuId>{2, 1});
  CHECK(within({3}).cpus == std::vector<CpuId>{3});
  CHECK(within({3}).workers == 1);
  CHECK(within({9}).workers == 0);
}

TEST_CASE("with no plain loop measured, the advice is the fewest workers that fill every core") {
  const Machine machine = imagined_machine("core:8 pu:2");
  const auto workers = [&](const CacheEntry& entry) {
    return on_every_core(entry, machine).workers;
  };
  CHECK(workers({.fastest = {4}, .shapes = {{16}, {8}, {4}, {2}}}) == 8);
  CHECK(workers({.fastest = {16}, .shapes = {{16}, {8}, {4}, {2}}}) == 8);
  CHECK(workers({.fastest = {3}, .shapes = {{6}, {3}, {1}}}) == 6);
}

TEST_CASE("a ceiling is interpolated in log2 of the size, and level beyond the ends") {
  const Series curve{.points = {{1024, 400}, {16384, 200}, {32768, 10}}};
  CHECK(rate_at(curve, 1) == 400);
  CHECK(rate_at(curve, 1024) == 400);
  CHECK(rate_at(curve, 2048) == Approx(350));
  CHECK(rate_at(curve, 16384) == 200);
  CHECK(rate_at(curve, gib) == 10);
}

TEST_CASE("a dip in a curve is raised to the best of the larger working sets") {
  const Series raised = without_dips({.points = {{1, 400}, {2, 60}, {3, 90}, {4, 100}, {5, 20}}});
  CHECK(rate_at(raised, 1) == 400);
  CHECK(rate_at(raised, 2) == 100);
  CHECK(rate_at(raised, 5) == 20);
}

TEST_CASE("a curve is in doubt where it bends, and not where it is straight") {
  const Series straight{.points = {{1024, 400}, {4096, 400}, {16384, 390}}};
  CHECK(doubtful_sizes(straight).empty());
  const Series bent{.points = {{1024, 400}, {4096, 400}, {16384, 300}, {65536, 200}, {262144, 10}}};
  CHECK(doubtful_sizes(bent) == std::vector<Bytes>{131072, 8192});
}

TEST_CASE("the longest of a kernel's limits bounds it") {
  CHECK(Roofline{Seconds(2)}.bound() == Bound::memory);
  CHECK(Roofline{Seconds(2), Seconds(3), Seconds(1)}.bound() == Bound::compute);
  CHECK(Roofline{Seconds(2), Seconds(3), Seconds(1)}.least_time() == Seconds(3));
  CHECK(Roofline{Seconds(2), {}, Seconds(5)}.bound() == Bound::launch);
}

}  // namespace
}  // namespace cubeprobe
