#include <ranges>

#include "lib/base/error.hpp"
#include "probes/engine/outcome.hpp"
#include "probes/random/tables.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace cubeprobe::probes::random {
namespace {

std::vector<std::uint64_t> words_of(const Buffer& buffer) {
  std::vector<std::uint64_t> words(buffer.size() / sizeof(std::uint64_t));
  buffer.download<std::uint64_t>(0, words);
  return words;
}

TEST_CASE(
    "the random order has every line once, in no steady stride, and a pair's lines far apart") {
  const std::uint64_t lines =
      table_bytes(GENERATE(33 * kib, 1000 * kib, 7 * mib, 15 * mib)) / chased_line_bytes;
  const LineOrder order(lines);
  REQUIRE(order.lines() == lines);
  std::vector<std::uint64_t> positions(lines, lines);
  std::map<std::uint64_t, std::uint64_t> strides;
  for (std::uint64_t position = 0; position < lines; ++position) {
    positions.at(order.line_at(position)) = position;
    ++strides[order.line_at((position + 1) % lines) - order.line_at(position)];
  }
  CHECK(std::ranges::count(positions, lines) == 0);
  for (std::uint64_t line = 0; line < lines; line += 202)
    CHECK((positions[line] + lines / 2) % lines == positions[line + 1]);
  CHECK(std::ranges::max(std::views::values(strides)) < lines / 5);
  std::set<std::uint64_t> cache_sets;
  for (std::uint64_t position = 0; position < 500; ++position)
    cache_sets.insert(order.line_at(position) % 64);
  CHECK(cache_sets.size() > 56);
}

TEST_CASE("random accesses count what they did, as a plain count of the table shows") {
  TestCpu cpu(3);
  const Prefetch hint = GENERATE(Prefetch::off, Prefetch::l1, Prefetch::l2);
  const bool updates = GENERATE(false, true);
  Tables tables(cpu.device, {1, {{cpu.device.cpus().front().node, 192 * kib}}}, Pages::small,
                updates);
  const auto stored = [&] {
    const std::vector<std::uint64_t> words = words_of(tables.buffer(0));
    std::uint64_t total = 0;
    for (std::size_t at = 1; at < words.size(); at += words_per_line) total += words[at];
    return total;
  };
  tables.verify(3, hint);
  CHECK(stored() == (updates ? 3 * least_accesses : 0));
  tables.sample(1, hint, {});
  const std::uint64_t before = stored();
  const Sample sample = tables.sample(1, hint, std::chrono::microseconds(300));
  CHECK(sample.work >= least_accesses);
  CHECK(static_cast<double>(stored() - before) == (updates ? sample.work : 0));
}

TEST_CASE("a random load of a wrong word is caught") {
  TestCpu cpu(1);
  Tables tables(cpu.device,
                {1, {{cpu.device.cpus().front().node, least_accesses * chased_line_bytes}}},
                Pages::small, GENERATE(false, true));
  tables.buffer(0).upload<std::uint64_t>(77 * words_per_line, std::array<std::uint64_t, 1>{});
  CHECK_THROWS_AS(tables.verify(1, Prefetch::l1), WrongResult);
}

TEST_CASE("each node has a table for random accesses that is beyond its caches") {
  const Plan plan = make_plan(
      imagined_machine(
          "pack:2 [numa(memory=412316860416)] l3:12(size=33554432) l2:8(size=1048576) core:1 pu:2"),
      {.probes = {"random"}});
  REQUIRE(plan.steps.size() == 5);
  for (const Step& step : plan.steps) CHECK(unmeasured(step).front().exceeds_cache);
  CHECK(plan.steps.front().what.layout.shares.size() == 2);
  CHECK(plan.steps.front().most_workers() == 384);
}

}  // namespace
}  // namespace cubeprobe::probes::random
