#include <random>

#include "lib/base/error.hpp"
#include "probes/engine/plan.hpp"
#include "probes/engine/time_series.hpp"
#include "probes/soak/memory_pressure.hpp"
#include "probes/soak/patterned_memory.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes::soak {
namespace {

constexpr Bytes soaked_bytes = 3 * mib;
constexpr std::uint64_t soaked_words = soaked_bytes / sizeof(std::uint64_t);

struct SoakedMemory {
  SoakedMemory() {
    while (memory.fill({})) {
    }
    memory.finish_filling();
  }
  void check_until(double passes) {
    while (memory.passes() < passes) memory.check({});
  }

  TestCpu cpu{3};
  PatternedMemory memory{cpu.device, std::array{Share{std::nullopt, soaked_bytes}}};
};

TEST_CASE("a soak writes every word, and its next pass inverts every bit") {
  SoakedMemory soaked;
  CHECK(soaked.memory.footprint() == soaked_bytes);
  std::vector<std::uint64_t> first(soaked_words);
  soaked.memory.buffer(0).download<std::uint64_t>(0, first);
  CHECK(std::set(first.begin(), first.end()).size() == soaked_words);
  // With no time to run, each call advances every worker by the same step.
  soaked.check_until(1);
  std::vector<std::uint64_t> second(soaked_words);
  soaked.memory.buffer(0).download<std::uint64_t>(0, second);
  std::size_t right = 0;
  for (std::uint64_t at = 0; at < soaked_words; ++at)
    right += first[at] == soak_word(at, 0) && second[at] == ~first[at] ? 1U : 0U;
  CHECK(right == soaked_words);
}

TEST_CASE("a soak finds any flipped bit, and says where it is") {
  std::mt19937_64 random(7);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  for (const std::uint64_t at : {std::uint64_t{0}, soaked_words - 1, random() % soaked_words}) {
    SoakedMemory soaked;
    soaked.check_until(2.5);
    const std::uint64_t bit = std::uint64_t{1} << random() % 64;
    std::array<std::uint64_t, 1> word{};
    soaked.memory.buffer(0).download<std::uint64_t>(at, word);
    word.front() ^= bit;
    soaked.memory.buffer(0).upload<std::uint64_t>(at, word);
    CHECK_THROWS_WITH(soaked.check_until(4), mentions(fmt::format("byte {} of", at * 8)) &&
                                                 mentions(fmt::format("bits are {:#x}", bit)));
  }
}

TEST_CASE("memory that a soak gives back is no longer checked, and the rest still is") {
  SoakedMemory soaked;
  soaked.check_until(1.5);
  CHECK(soaked.memory.release(soaked_bytes / 2) == soaked_bytes / 2);
  CHECK(soaked.memory.footprint() == soaked_bytes / 2);
  soaked.check_until(4);
  std::array<std::uint64_t, 1> word{1};
  soaked.memory.buffer(0).download<std::uint64_t>(soaked_words - 1, word);
  CHECK(word.front() == 0);
  soaked.memory.buffer(0).upload<std::uint64_t>(0, word);
  CHECK_THROWS_AS(soaked.check_until(7), WrongResult);
}

TEST_CASE("a soak yields when others take half of what it left, or once for each pass that swaps") {
  MemoryPressure pressure(85 * gib, {100 * gib});
  CHECK(pressure.to_release({8 * gib}, 1) == 0);
  CHECK(pressure.to_release({5 * gib}, 1) == 10 * gib);
  CHECK(pressure.to_release({15 * gib, 100 * mib}, 1) == 0);
  CHECK(pressure.to_release({15 * gib, 20 * gib}, 1) >= 20 * gib);
  CHECK(pressure.to_release({15 * gib, 10 * gib}, 1.5) == 0);
  CHECK(pressure.to_release({15 * gib, 10 * gib}, 2) >= 10 * gib);
  CHECK(MemoryPressure(64 * mib, {100 * gib}).to_release({gib}, 1) == 0);
}

TEST_CASE("a timeline keeps its mean and its shape in a bounded number of points") {
  TimeSeries timeline;
  for (int at = 1; at <= 100000; ++at) timeline.add(Seconds(at), at <= 50000 ? 30 : 10);
  const std::vector<Series::Point> points = timeline.points();
  CHECK(points.size() <= 2 * TimeSeries::most_points);
  CHECK(points.at(99).x == 100);
  CHECK(points.size() > TimeSeries::most_points / 2);
  CHECK(timeline.mean() == 20);
  CHECK(points.front().y == 30);
  CHECK(points.back().y == 10);
  CHECK(points.back().x == 100000);
}

TEST_CASE("a soak takes most of the free memory, within each node and each limit") {
  const auto plan_under = [](const Limits& limits, const Slices& slices = {}) {
    const Machine machine =
        imagined_machine("pack:2 numa:1(memory=512GiB) core:48 pu:2", slices, limits);
    return make_plan(machine, {.duration = Seconds(60)}).steps.at(0).what.layout;
  };
  const auto is_most_of = [](Bytes taken, Bytes free) {
    return taken > free / 4 * 3 && taken < free / 10 * 9;
  };
  Limits limits{.free_memory = 600 * gib, .free_on_node = {{0, 500 * gib}, {1, 100 * gib}}};
  CHECK(is_most_of(plan_under(limits).shares.at(0).array_bytes, 500 * gib));
  CHECK(is_most_of(plan_under(limits).shares.at(1).array_bytes, 100 * gib));
  CHECK(is_most_of(plan_under(limits, {.packages = {.skip = 1}}).footprint(), 100 * gib));
  limits.memory_policy = {PolicyMode::bind, {1}};
  CHECK(is_most_of(plan_under(limits).footprint(), 100 * gib));
  limits.memory_policy.reset();
  limits.free_memory = 4 * gib;
  CHECK(is_most_of(plan_under(limits).footprint(), 4 * gib));
  limits.free_memory = 100 * mib;
  CHECK_THROWS_AS(plan_under(limits), Unavailable);
}

}  // namespace
}  // namespace cubeprobe::probes::soak
