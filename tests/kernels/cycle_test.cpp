#include "kernels/latency/cycle.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/catch.hpp"

namespace cubeprobe {
namespace {

TEST_CASE("a cycle visits each of its lines once in a lap") {
  const Bytes bytes = GENERATE(Bytes{256}, Bytes{1000}, 12 * kib, 31 * kib, 1234567U);
  const Cycle cycle{cycle_bytes(bytes) / chased_line_bytes,
                    GENERATE(Order::random, Order::sequential), 83};
  std::set<std::uint64_t> words;
  for (std::uint64_t step = 0; step < cycle.lines; ++step) words.insert(cycle.word_at(step));
  CHECK(words.size() == cycle.lines);
  CHECK(*words.begin() == 83);
  CHECK(*words.rbegin() == 83 + (cycle.lines - 1) * words_per_line);
  CHECK(cycle.word_at(5 * cycle.lines + 3) == cycle.word_at(3));
}

TEST_CASE("a random cycle gives a prefetcher nothing: no common stride, and no near neighbours") {
  const Cycle cycle{GENERATE(32768U, 49152U, 63488U)};
  std::map<std::uint64_t, std::size_t> strides;
  std::size_t in_one_page = 0;
  for (std::uint64_t step = 0; step < cycle.lines; ++step) {
    ++strides[cycle.word_at(step + 1) - cycle.word_at(step)];
    if (cycle.word_at(step + 1) / 512 == cycle.word_at(step) / 512) ++in_one_page;
    REQUIRE(cycle.word_at(step) / 16 == cycle.word_at(step + cycle.lines / 2) / 16);
  }
  CHECK(std::ranges::all_of(strides, [](const auto& stride) { return stride.second < 40; }));
  CHECK(in_one_page < 130);  // Chance alone gives 64.
}

}  // namespace
}  // namespace cubeprobe
